import { existsSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { DISK, type FileTree } from './file-tree.ts';
import { MAX_BYTES, refuseManyLines } from './limits.ts';
import type { Source } from './reader-types.ts';

/** Outside a repository, the project starts where a planning tool's own folder does. */
const TOOL_FOLDER =
  /\/(_bmad-output|\.kiro|\.taskmaster|\.beads|openspec|docs\/sprint-artifacts|\.?backlog(?=\/tasks))\/.*$/;
const NEVER_LISTED = /^(\.git|node_modules)$/;

export async function openSource(root: string, file: string, files = DISK): Promise<Source> {
  const absolute = path.resolve(root, file);
  const inside = await pathWithin(files, root, absolute);
  const name = inside === '' ? '.' : (inside ?? absolute);
  const isFolder = await files.isFolder(absolute);
  const text = isFolder ? '' : await readWhole(files, absolute, name);
  const located = (await files.realPath(absolute)) ?? absolute;
  const ownFolder = isFolder ? located : path.dirname(located);
  const project =
    inside && existsSync(path.join(root, '.git'))
      ? ((await files.realPath(root)) ?? root)
      : located.slice(0, TOOL_FOLDER.exec(located)?.index ?? 0) || ownFolder;
  const folders: Source['folders'] = [path.relative(project, ownFolder) || '.'];
  for (let folder = folders[0]; folder !== '.'; folders.push(folder)) folder = path.dirname(folder);
  return {
    name,
    text,
    isFolder,
    folders,
    beside: (name) => path.join(folders[0], name),
    // A backlog is untrusted: neither `..` nor a link may bring a file from elsewhere into a prompt.
    read: async (relative) => {
      const found = await pathWithin(files, project, path.resolve(project, relative));
      return found && readWhole(files, path.join(project, found), found);
    },
    list: async (folder, depth = 0) =>
      (await pathWithin(files, project, path.resolve(project, folder))) === undefined
        ? []
        : listFiles(project, folder, depth, NEVER_LISTED, files),
  };
}

/** A backlog with nothing around it, which is all that a tick needs. */
export function bareSource(name: string, text: string): Source {
  return {
    name,
    text,
    isFolder: false,
    folders: ['.'],
    beside: (name) => name,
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
  files = DISK,
): Promise<string[]> {
  const entries = await files.entries(path.resolve(root, folder));
  if (folder !== '.' && entries.some(({ name }) => name === '.git')) return [];
  const found = await Promise.all(
    entries.map(async (entry) => {
      const child = path.join(folder, entry.name);
      if (!entry.isFolder) return [child];
      return depth > 0 && !skipped.test(entry.name) ? listFiles(root, child, depth - 1, skipped, files) : [];
    }),
  );
  return found.flat().sort();
}

async function readWhole(files: FileTree, file: string, name: string): Promise<string> {
  const text = await files.readText(file, name, MAX_BYTES);
  if (text === undefined)
    throw new Refusal({ file: name, cause: 'There is no such file.', remedy: 'Check its path.' });
  refuseManyLines(text, name);
  return text;
}

/** Where a file really is, relative to `folder`; undefined when it is missing or elsewhere. */
async function pathWithin(files: FileTree, folder: string, file: string): Promise<string | undefined> {
  const [from, to] = await Promise.all([folder, file].map((each) => files.realPath(each)));
  if (!from || !to) return undefined;
  const relative = path.relative(from, to);
  return relative.split(path.sep)[0] === '..' ? undefined : relative;
}
