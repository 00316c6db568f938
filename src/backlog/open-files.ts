import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { readTextFile } from '../system/text-file.ts';
import { LIMITS, MAX_BYTES, refuseOver } from './limits.ts';
import type { Source } from './reader-types.ts';

/** Outside a repository, the project starts where a planning tool's own folder does. */
const TOOL_FOLDER =
  /\/(_bmad-output|\.kiro|\.taskmaster|\.beads|openspec|docs\/sprint-artifacts|\.?backlog(?=\/tasks))\/.*$/;
const NEVER_LISTED = /^(\.git|node_modules)$/;

export async function openSource(root: string, file: string): Promise<Source> {
  const absolute = path.resolve(root, file);
  const inside = await pathWithin(root, absolute);
  const name = inside === '' ? '.' : (inside ?? absolute);
  const isFolder = await isDirectory(absolute);
  const text = isFolder ? '' : await readWhole(absolute, name);
  const located = await realpath(absolute);
  const ownFolder = isFolder ? located : path.dirname(located);
  const project = await realpath(
    inside && existsSync(path.join(root, '.git'))
      ? root
      : located.slice(0, TOOL_FOLDER.exec(located)?.index ?? 0) || ownFolder,
  );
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
      const found = await pathWithin(project, path.resolve(project, relative));
      return found && readWhole(path.join(project, found), found);
    },
    list: async (folder, depth = 0) =>
      (await pathWithin(project, path.resolve(project, folder))) === undefined
        ? []
        : listFiles(project, folder, depth, NEVER_LISTED),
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

export async function isDirectory(place: string): Promise<boolean> {
  return (await stat(place).catch(() => undefined))?.isDirectory() ?? false;
}

async function readWhole(file: string, name: string): Promise<string> {
  const text = await readTextFile(file, name, MAX_BYTES);
  if (text === undefined)
    throw new Refusal({ file: name, cause: 'There is no such file.', remedy: 'Check its path.' });
  refuseOver('lines', text.split(/\r\n|\r|\n/, LIMITS.lines + 1).length, name);
  return text;
}

/** Where a file really is, relative to `folder`; undefined when it is missing or elsewhere. */
async function pathWithin(folder: string, file: string): Promise<string | undefined> {
  const [from, to] = await Promise.all([folder, file].map((each) => realpath(each).catch(() => undefined)));
  if (!from || !to) return undefined;
  const relative = path.relative(from, to);
  return relative.split(path.sep)[0] === '..' ? undefined : relative;
}
