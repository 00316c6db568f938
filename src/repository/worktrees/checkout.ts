import { createHash } from 'node:crypto';
import { constants, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { absolutePath } from '../../jobs/environment.ts';
import { decodeNames, encodeNames } from '../../system/file-names.ts';
import { removeDespiteModes } from '../../system/files.ts';
import { FILTER_FOLDER, refuseFailedFilter } from '../git/filters.ts';
import { gitBytes, GitError } from '../git/git.ts';
import { hashFile, isFolder, lstatOf, parentsOf } from './file-helpers.ts';

/** A commit's files as Tidemill's own git commands see them: through nothing that is inside the worktree. */
export interface Checkout {
  gitDir: string;
  index: string;
  path: string;
  /** Where it is in the worktree: empty, or a submodule's path with a slash after it. */
  prefix: string;
  commit: string;
  /** With the sandbox on, filters start in the user's checkout: in the worktree they could run what a job wrote. */
  filterFolder?: string;
}

export interface TrackedFile {
  path: string;
  /** The commit, for a submodule. */
  blob: string;
  mode: string;
}

export const SUBMODULE_MODE = '160000';

export interface Listing {
  tracked: TrackedFile[];
  /** Ignored or not. A folder without tracked files is one entry, which ends in a slash. */
  untracked: string[];
}

// The index must be one complete, self-contained file, whatever the user's global settings say.
const PLAIN_INDEX = ['splitIndex', 'sparseCheckout', 'ignoreStat', 'untrackedCache']
  .map((setting) => `'core.${setting}=false'`)
  .concat("'submodule.recurse=false'")
  .join(' ');

export async function gitIn(checkout: Checkout, args: string[], input?: string): Promise<string> {
  return (await runGitIn(checkout, args, input)).output;
}

export async function runGitIn(
  checkout: Checkout,
  args: string[],
  input = '',
): Promise<{ output: string; warnings: string }> {
  const env = {
    GIT_DIR: checkout.gitDir,
    GIT_WORK_TREE: checkout.path,
    GIT_INDEX_FILE: checkout.index,
    GIT_CONFIG_PARAMETERS: PLAIN_INDEX,
    ...(checkout.filterFolder && { [FILTER_FOLDER]: checkout.filterFolder, PATH: absolutePath() }),
  };
  const { stdout, stderr } = await gitBytes(args, { cwd: checkout.path, env, input: encodeNames(input) });
  return { output: decodeNames(stdout).replace(/\n$/, ''), warnings: stderr.toString() };
}

/** Makes the tracked files those of the commit. What cannot be put right in place is made again. */
export async function resetFiles(checkout: Checkout): Promise<void> {
  const readTree = async (): Promise<void> => {
    if (!isFolder(checkout.path)) {
      await removeDespiteModes(checkout.path);
      await mkdir(checkout.path, { recursive: true });
    }
    // Only the lease's holder uses this index, so a lock on it is a killed git's.
    await rm(`${checkout.index}.lock`, { force: true });
    await gitIn(checkout, ['read-tree', '--reset', '-u', checkout.commit]);
  };
  try {
    await readTree();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await removeDespiteModes(checkout.index);
    await removeDespiteModes(checkout.path);
    await readTree().catch(refuseFailedFilter);
  }
}

export function listCheckout(checkout: Checkout): Promise<Listing> {
  return listFiles(checkout, ['--directory'], 'H');
}

export interface Differences {
  /** Tracked files that were changed or deleted. */
  modified: string[];
  untracked: string[];
}

interface Unreadable {
  /** Folders that git could not look into. */
  unreadable: string[];
}

/** How the files differ from the index. What a submodule's own `.git` says does not count. */
export async function differencesIn(
  checkout: Checkout,
  options: string[],
): Promise<Differences & Unreadable> {
  const { tracked, untracked, unreadable } = await listFiles(checkout, ['--modified', ...options], 'C');
  const modified: string[] = [];
  for (const entry of tracked)
    if (!(await isUntouched(checkout, entry).catch(() => false))) modified.push(entry.path);
  return { modified, untracked, unreadable };
}

/** The same over a worktree's submodules too, with folders that hold no tracked file as one entry. */
export async function differencesInAll(checkouts: Checkout[]): Promise<Differences> {
  const all: Differences = { modified: [], untracked: [] };
  for (const checkout of checkouts) {
    const { modified, untracked } = isFolder(checkout.path)
      ? await differencesIn(checkout, ['--directory'])
      : { modified: ['.'], untracked: [] };
    all.modified = all.modified.concat(modified.map((file) => checkout.prefix + file));
    all.untracked = all.untracked.concat(untracked.map((file) => checkout.prefix + file));
  }
  return all;
}

/** git never lists a `.git`, so one that was made in a tracked folder would stay for ever. */
export async function removeNestedRepositories(checkout: Checkout, tracked: TrackedFile[]): Promise<void> {
  const innermost = new Set(tracked.map((file) => file.path.slice(0, file.path.lastIndexOf('/') + 1)));
  for (const folder of new Set([...innermost].flatMap((each) => parentsOf(`${each}.git`)))) {
    const nested = path.join(checkout.path, folder, '.git');
    if (lstatOf(nested)) await removeDespiteModes(nested);
  }
}

/** A file that was committed against its attributes, say with CRLF, looks modified to git as soon as it is written. */
async function isUntouched(checkout: Checkout, entry: TrackedFile): Promise<boolean> {
  const file = path.join(checkout.path, entry.path);
  if (entry.mode === SUBMODULE_MODE) return isFolder(file);
  const status = lstatOf(file);
  if (!status?.isFile() || entry.mode !== (status.mode & constants.S_IXUSR ? '100755' : '100644'))
    return false;
  const hash = createHash(entry.blob.length === 64 ? 'sha256' : 'sha1').update(`blob ${status.size}\0`);
  return (await hashFile(hash, file)) === entry.blob;
}

function parseEntry(line: string): TrackedFile {
  const [mode = '', blob = ''] = line.split(' ', 2);
  return { path: line.slice(line.indexOf('\t') + 1), blob, mode };
}

/** `tag` chooses among the tracked files: git marks each with `H`, and the changed ones with `C` too. */
async function listFiles(
  checkout: Checkout,
  options: string[],
  tag: 'H' | 'C',
): Promise<Listing & Unreadable> {
  const { output, warnings } = await runGitIn(checkout, [
    'ls-files',
    '-z',
    '-t',
    '--others',
    '--stage',
    ...options,
  ]);
  const lines = output.split('\0');
  const unreadable = [...warnings.matchAll(/could not open directory '(.+)': /g)].map(
    ([, folder = '']) => folder,
  );
  const withTag = (wanted: string): string[] =>
    lines.filter((line) => line.startsWith(wanted)).map((line) => line.slice(2));
  return { tracked: withTag(tag).map(parseEntry), untracked: withTag('?'), unreadable };
}
