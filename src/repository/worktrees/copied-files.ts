import { createHash } from 'node:crypto';
import { constants, statSync } from 'node:fs';
import { copyFile, mkdir, readlink, symlink } from 'node:fs/promises';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import type { Settings } from '../../domain/settings.ts';
import { digest, hashFile, isFile, isFolder, lstatOf, removeDespiteModes } from '../../system/files.ts';
import { gitList } from '../git/git.ts';
import { findFiles, matcherOf } from './find-files.ts';
import { innermostEntries, LIST_IGNORED } from './ignored-files.ts';

/** The files in the user's checkout that `copy` names. */
export interface Originals {
  files: string[];
  content: string;
}

const MOST_HINTS = 8;
const NOT_WORTH_A_HINT =
  /(^|\/)(\.DS_Store|\.idea|\.vscode|__pycache__|\.\w+_cache|[^/]*\.(log|pyc|swp))\/?$/;
const LIKELY_NEEDED = /(^|\/)(\.env[^/]*|node_modules|\.?venv|vendor)\/?$/;

const knownContent = new Map<string, { stamp: string; content: string }>();

export async function findOriginals(root: string, { copy }: Settings): Promise<Originals> {
  const files = await findFiles(root, copy);
  const contents: string[] = [];
  for (const file of files) contents.push(file, await contentOf(path.join(root, file)));
  return { files, content: digest(contents.join('\0')) };
}

export async function copyFiles(root: string, files: string[], worktree: string): Promise<void> {
  for (const file of files) {
    // A commit may have a link where the checkout has a folder, and nothing is written through that.
    const parents = parentsOf(file).map((parent) => path.join(worktree, parent));
    if (parents.some((parent) => lstatOf(parent) && !isFolder(parent))) continue;
    const [from, to] = [path.join(root, file), path.join(worktree, file)];
    await mkdir(path.dirname(to), { recursive: true });
    await removeDespiteModes(to);
    const link = await linkToKeep(root, file, files);
    await (link ? symlink(link, to) : copyFile(from, to, constants.COPYFILE_FICLONE));
  }
}

/** Changes whenever one of the files is written, replaced or removed. */
export function stampOf(folder: string, files: string[]): string {
  const statuses = files.map((file) => lstatOf(path.join(folder, file)));
  return digest(statuses.map((status) => String([status?.ino, status?.size, status?.ctimeMs])).join());
}

/** A few of the checkout's ignored files and folders that `copy` does not bring, those likeliest to be needed first. */
export async function ignoredFilesLacking(root: string, settings: Settings): Promise<string[]> {
  const ignored = innermostEntries(await gitList(LIST_IGNORED, { cwd: root }));
  const isCopied = matcherOf(settings.copy);
  const rank = (file: string): number => (LIKELY_NEEDED.test(file) ? 0 : 100) + parentsOf(file).length;
  return ignored
    .filter((file) => !NOT_WORTH_A_HINT.test(file))
    .filter((file) => !isCopied(file.replace(/\/$/, '')))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_HINTS);
}

/** A link to a file that is not copied too becomes a copy of that file, so that nothing writes through it. */
async function linkToKeep(root: string, file: string, files: string[]): Promise<string | undefined> {
  const link = path.join(root, file);
  if (!lstatOf(link)?.isSymbolicLink()) return undefined;
  const target = path.resolve(path.dirname(link), await readlink(link));
  const inCheckout = path.relative(root, target);
  if (isFile(link) && !files.includes(inCheckout)) return undefined;
  return inCheckout.startsWith('..') ? target : path.relative(path.dirname(link), target) || '.';
}

async function contentOf(file: string): Promise<string> {
  if (!isFile(file)) return readlink(file);
  const { ino, size, ctimeMs } = statSync(file);
  const stamp = String([ino, size, ctimeMs]);
  const known = knownContent.get(file);
  if (known?.stamp === stamp) return known.content;
  const content = await hashFile(createHash('sha256'), file);
  knownContent.set(file, { stamp, content });
  return content;
}
