import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { hasCode } from '../home/files.ts';
import { decodeText } from './decode.ts';
import { MAX_MEGABYTES } from './limits.ts';
import type { Source } from './reader.ts';

/** Outside a repository, the project starts where a planning tool's own folder does. */
const TOOL_FOLDER = /\/(_bmad-output|\.kiro|\.taskmaster|\.beads|openspec|docs\/sprint-artifacts)\/.*$/;
const NOT_THE_PROJECTS = /^(\.git|node_modules)$/;

export async function openSource(root: string, file: string): Promise<Source> {
  const absolute = path.resolve(root, file);
  const inside = await pathWithin(root, absolute);
  const name = inside ?? absolute;
  const text = await readTextFile(absolute, name);
  const located = await realpath(absolute);
  const project = await realpath(
    inside && existsSync(path.join(root, '.git'))
      ? root
      : located.slice(0, TOOL_FOLDER.exec(located)?.index ?? 0) || path.dirname(located),
  );
  const folders: Source['folders'] = [path.relative(project, path.dirname(located)) || '.'];
  for (let folder = folders[0]; folder !== '.'; folders.push(folder)) folder = path.dirname(folder);
  return {
    name,
    text,
    folders,
    // A backlog is untrusted: neither `..` nor a link may bring a file from elsewhere into a prompt.
    read: async (relative) => {
      const found = await pathWithin(project, path.resolve(project, relative));
      return found && readTextFile(path.join(project, found), found);
    },
    list: async (folder, depth = 0) =>
      (await pathWithin(project, path.resolve(project, folder))) === undefined
        ? []
        : listFiles(project, folder, depth, NOT_THE_PROJECTS),
  };
}

/** A backlog with nothing around it, which is all that marking needs. */
export function bareSource(name: string, text: string): Source {
  return {
    name,
    text,
    folders: ['.'],
    read: () => Promise.resolve(undefined),
    list: () => Promise.resolve([]),
  };
}

/** Sorted paths relative to `root`. Follows no linked folder, and enters no other repository. */
export async function listFiles(
  root: string,
  folder: string,
  depth: number,
  skipped: RegExp,
): Promise<string[]> {
  const entries = await readdir(path.resolve(root, folder), { withFileTypes: true }).catch(() => []);
  if (folder !== '.' && entries.some(({ name }) => name === '.git')) return [];
  const found = await Promise.all(
    entries.map(async (entry) => {
      const child = path.join(folder, entry.name);
      if (!entry.isDirectory()) return [child];
      return depth > 0 && !skipped.test(entry.name) ? listFiles(root, child, depth - 1, skipped) : [];
    }),
  );
  return found.flat().sort();
}

export async function readTextFile(absolute: string, file: string): Promise<string> {
  const refusal = (cause: string, remedy: string): Refusal => new Refusal({ file, cause, remedy });
  try {
    const stats = await stat(absolute);
    if (!stats.isFile()) throw refusal('This is not a file.', 'Name the file itself, not its folder.');
    if (stats.size > MAX_MEGABYTES * 2 ** 20)
      throw refusal(
        `This file is over the limit of ${MAX_MEGABYTES} MB.`,
        'Split it, or archive finished work.',
      );
    return decodeText(await readFile(absolute), file);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw hasCode(error, 'ENOENT')
      ? refusal('There is no such file.', 'Check its path.')
      : refusal(`This file cannot be read: ${messageOf(error)}`, 'Check its path and permissions.');
  }
}

/** Where a file really is, relative to `folder`; undefined when it is missing or elsewhere. */
async function pathWithin(folder: string, file: string): Promise<string | undefined> {
  const [from, to] = await Promise.all([folder, file].map((each) => realpath(each).catch(() => undefined)));
  if (!from || !to) return undefined;
  const relative = path.relative(from, to);
  return relative.split(path.sep)[0] === '..' ? undefined : relative;
}
