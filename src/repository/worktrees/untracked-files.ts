import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { decodeNames, encodeNames } from '../../system/file-names.ts';

// Up to this many entries, a folder that set-up made is known file by file, so that additions to it are noticed.
const SMALL_FOLDER = 1000;
// These belong to a package manager or to git, whatever their size.
const MANAGED = /(^|\/)(node_modules|\.?venv|\.git)\/$/;

/** Of the untracked paths, those that `copy` and `setup` did not make. */
export async function leftoversAmong(root: string, untracked: string[], made: string[]): Promise<string[]> {
  const kept = new Set(made);
  const holdsKept = new Set(made.flatMap(parentsOf));

  async function leftoversIn(file: string): Promise<string[]> {
    if (kept.has(file) || isInWholeFolder(file, kept)) return [];
    const name = file.replace(/\/$/, '');
    if (name === file || !(kept.has(name) || holdsKept.has(name))) return [name];
    return (await Promise.all((await childrenOf(root, file)).map(leftoversIn))).flat();
  }

  return (await Promise.all(untracked.map(leftoversIn))).flat();
}

/** Replaces each folder that only exists to hold some of these files with what it holds. */
export async function expandParents(root: string, untracked: string[], files: string[]): Promise<string[]> {
  const parents = new Set(files.flatMap(parentsOf).map((parent) => `${parent}/`));
  const expand = async (file: string): Promise<string[]> =>
    parents.has(file) && !MANAGED.test(file)
      ? (await Promise.all((await childrenOf(root, file)).map(expand))).flat()
      : [file];
  return (await Promise.all(untracked.map(expand))).flat();
}

/** Lists what the small folders among these paths hold. Such a folder itself is listed without its slash. */
export async function expandSmallFolders(root: string, untracked: string[]): Promise<string[]> {
  const lists = untracked.map(async (file) => {
    const items: string[] = [];
    const waiting = [file];
    for (const next of waiting) {
      if (waiting.length > SMALL_FOLDER) return [file];
      const expands = next.endsWith('/') && !MANAGED.test(next);
      items.push(expands ? next.slice(0, -1) : next);
      if (expands) waiting.push(...(await childrenOf(root, next)).slice(0, SMALL_FOLDER));
    }
    return items;
  });
  return (await Promise.all(lists)).flat();
}

/** Tells the files that are someone's work from those that `copy` and `setup` made. */
export function notAmong(made: string[]): (file: string) => boolean {
  const kept = new Set(made);
  return (file) => !kept.has(file) && !kept.has(`${file}.git/`) && !isInWholeFolder(file, kept);
}

function isInWholeFolder(file: string, made: Set<string>): boolean {
  return parentsOf(file).some((parent) => made.has(`${parent}/`));
}

/** The files in a listed path. Gives nothing if it has more entries than `most`. */
export async function filesIn(root: string, listed: string, most: number): Promise<string[] | undefined> {
  const waiting = [listed];
  for (const next of waiting) {
    if (next.endsWith('/')) waiting.push(...(await childrenOf(root, next)).slice(0, most));
    if (waiting.length > most) return undefined;
  }
  return waiting.filter((each) => !each.endsWith('/'));
}

/** A folder that cannot be read counts as empty, as it does for git. */
export async function childrenOf(root: string, folder: string): Promise<string[]> {
  const options = { withFileTypes: true, encoding: 'latin1' } as const;
  const entries = await readdir(encodeNames(path.join(root, folder)), options).catch(() => []);
  return entries.map(
    (entry) => `${folder}${decodeNames(Buffer.from(entry.name, 'latin1'))}${entry.isDirectory() ? '/' : ''}`,
  );
}
