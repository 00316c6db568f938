// On a disk that ignores case, git finds a file under its old name, and so misses a rename that changes only case.
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { listFolder } from '../../system/files.ts';
import { listTree, type TrackedFile } from '../git/listing.ts';
import { type Checkout, gitIn } from './checkout.ts';

/** Gives the index's entries the names that their files have. */
export async function applyCaseRenames(checkout: Checkout): Promise<void> {
  if (!ignoresCase(checkout)) return;
  const rows = (await gitIn(checkout, ['ls-files', '-z', '--stage'])).matchAll(/(\d+) (\w+) \d\t([^\0]+)\0/g);
  const tracked = [...rows].map(([, mode = '', blob = '', file = '']) => ({ path: file, blob, mode }));
  const renames = await findCaseRenames(checkout, tracked);
  if (renames.size === 0) return;
  const entries = tracked.flatMap(({ path: file, mode, blob }) => {
    const renamed = [...parentsOf(file), file]
      .map((each) => renames.get(each) ?? path.posix.basename(each))
      .join('/');
    return renamed === file ? [] : [`0 ${blob}\t${file}\0${mode} ${blob}\t${renamed}\0`];
  });
  await gitIn(checkout, ['update-index', '-z', '--index-info'], entries.join(''));
}

export async function hasCaseRenames(checkout: Checkout): Promise<boolean> {
  if (!ignoresCase(checkout)) return false;
  const { allFiles } = await listTree(checkout.gitDir, checkout.commit);
  return (await findCaseRenames(checkout, allFiles)).size > 0;
}

/** Gives the files the names that the commit has, which a reset leaves as they are. */
export async function undoCaseRenames(checkout: Checkout, tracked: readonly TrackedFile[]): Promise<void> {
  for (const [file, spelling] of await findCaseRenames(checkout, tracked)) {
    const target = path.join(checkout.path, file);
    await rename(path.join(path.dirname(target), spelling), target);
  }
}

/** By the path of each tracked file or folder whose own name the disk spells otherwise: that spelling. */
async function findCaseRenames(
  checkout: Checkout,
  tracked: readonly TrackedFile[],
): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  if (!ignoresCase(checkout)) return renames;
  for (const [folder, names] of namesByFolder(tracked)) {
    const listed = await listFolder(path.join(checkout.path, folder)).catch(() => []);
    // A commit may hold two spellings of which the disk can have only one. That is nobody's rename.
    const strangers = new Map(
      listed.filter((name) => !names.has(name)).map((name) => [name.toLowerCase(), name]),
    );
    for (const name of strangers.size > 0 ? names : []) {
      const spelling = strangers.get(name.toLowerCase());
      if (spelling) renames.set(path.posix.join(folder, name), spelling);
    }
  }
  return renames;
}

/** The index is in the home, as the worktree is. */
function ignoresCase({ index }: Checkout): boolean {
  return existsSync(path.join(path.dirname(index), path.basename(index).toUpperCase()));
}

function namesByFolder(tracked: readonly TrackedFile[]): Map<string, Set<string>> {
  const folders = new Map<string, Set<string>>();
  for (const entry of new Set(tracked.flatMap((file) => [...parentsOf(file.path), file.path]))) {
    const folder = path.posix.dirname(entry);
    folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(path.posix.basename(entry)));
  }
  return folders;
}
