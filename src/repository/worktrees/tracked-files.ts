// Finds and resets the tracked files that have changed. Any job could have changed any file, so each is looked at. All
// else, reading trees and writing files, is done only for those that differ.
import { rmSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { parentsOf } from '../../domain/path-patterns.ts';
import { isFolder, lstatOf, removeDespiteModes } from '../../system/files.ts';
import { compareTrees } from '../git/compare-trees.ts';
import { refuseFailedFilter } from '../git/filters.ts';
import { GitError, inGitDir, literalPathspecs, unlessGitFails } from '../git/git.ts';
import { listTree, trackedFileAt } from '../git/listing.ts';
import { MODE, readTree } from '../git/tree-format.ts';
import { type Checkout, gitIn, runGitIn } from './checkout.ts';

/** Git tries each pathspec on each file, so beyond this it is quicker to reset them all. */
const MOST_RESTORED = 100;

/** By its path: the commit that this process has put into an index, for as long as nobody has replaced that. */
const indexed = new Map<string, { commit: string; stamp: string }>();

/** Makes the tracked files those of the commit. What cannot be put right in place is made again. */
export async function resetFiles(checkout: Checkout): Promise<void> {
  // Only the lease's holder uses this index, so a lock on it is a killed git's.
  rmSync(`${checkout.index}.lock`, { force: true });
  if (!(await unlessGitFails(restoreDifferences(checkout)))) await resetAll(checkout);
  indexed.set(checkout.index, { commit: checkout.commit, stamp: stampOfIndex(checkout) });
}

/** True only if no tracked file has been written since the reset. One that was may still have the same content. */
export async function isUnwritten(checkout: Checkout): Promise<boolean> {
  if (indexedCommit(checkout) !== checkout.commit) return false;
  return (await unlessGitFails(writtenFiles(checkout)))?.length === 0;
}

/** Gives whether that was enough. */
async function restoreDifferences(checkout: Checkout): Promise<boolean> {
  const { gitDir, commit } = checkout;
  const held = indexedCommit(checkout);
  if (held === undefined || !isFolder(checkout.path)) return false;
  const [written, changed] = await Promise.all([
    writtenFiles(checkout),
    held === commit ? [] : compareTrees((tree) => readTree(inGitDir(gitDir), tree), held, commit),
  ]);
  if (!written) return false;
  const paths = new Set([...written, ...changed.map(({ path }) => path)]);
  if (paths.size === 0) return true;
  if (paths.size > MOST_RESTORED) return false;
  const listing = await listTree(gitDir, commit);
  const isIntricate =
    changed.some(({ before }) => before?.mode === MODE.submodule) ||
    [...paths].some(
      (path) =>
        trackedFileAt(listing, path)?.mode === MODE.submodule ||
        parentsOf(path).some((parent) => paths.has(parent)),
    );
  if (isIntricate) return false;
  const restore = ['restore', '--quiet', '--staged', '--worktree', `--source=${commit}`];
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  const { warnings } = await runGitIn(
    checkout,
    [...restore, ...fromInput],
    literalPathspecs([...paths]).join('\0'),
  );
  return warnings === '';
}

async function resetAll(checkout: Checkout): Promise<void> {
  const reset = async (): Promise<void> => {
    if (!isFolder(checkout.path)) {
      await removeDespiteModes(checkout.path);
      await mkdir(checkout.path, { recursive: true });
    }
    rmSync(`${checkout.index}.lock`, { force: true });
    await gitIn(checkout, ['read-tree', '--reset', '-u', checkout.commit]);
  };
  try {
    await reset();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await removeDespiteModes(checkout.index);
    await removeDespiteModes(checkout.path);
    await reset().catch(refuseFailedFilter);
  }
}

/** Gives nothing if git could not look at them all. Unlike `ls-files`, this command looks with several threads. */
async function writtenFiles(checkout: Checkout): Promise<string[] | undefined> {
  const args = ['diff-files', '-z', '--name-only', '--no-renames', '--ignore-submodules=dirty'];
  const { output, warnings } = await runGitIn(checkout, args);
  return warnings === '' ? output.split('\0').filter(Boolean) : undefined;
}

function indexedCommit(checkout: Checkout): string | undefined {
  const known = indexed.get(checkout.index);
  return known?.stamp === stampOfIndex(checkout) ? known.commit : undefined;
}

/** Not its ctime, which changes when a snapshot gives it a second name. */
function stampOfIndex({ index }: Checkout): string {
  const status = lstatOf(index);
  return String([status?.ino, status?.size, status?.mtimeMs]);
}
