// How a checkout's files differ from its commit.
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import path from 'node:path';
import { hashFile, isFolder, lstatOf } from '../../system/files.ts';
import { listTree, type TrackedFile, trackedFileAt } from '../git/listing.ts';
import { MODE } from '../git/tree-format.ts';
import { type Checkout, runGitIn } from './checkout.ts';
import { scanFolders } from './scan-folders.ts';
import { isUnwritten } from './tracked-files.ts';

export interface Differences {
  /** Tracked files that were changed or deleted. */
  modified: string[];
  untracked: string[];
}

/**
 * Against the index, without ignored files, and with the folders that git could not look into. What a submodule's own
 * `.git` says does not count.
 */
export async function differencesIn(checkout: Checkout): Promise<Differences & { unreadable: string[] }> {
  const args = ['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard'];
  const { output, warnings } = await runGitIn(checkout, args);
  const withTag = (tag: string): string[] =>
    output.split('\0').flatMap((line) => (line.startsWith(tag) ? line.slice(2) : []));
  const listing = await listTree(checkout.gitDir, checkout.commit);
  const modified: string[] = [];
  for (const file of withTag('C')) {
    const entry = trackedFileAt(listing, file);
    if (!entry || !(await isAsCommitted(checkout, entry))) modified.push(file);
  }
  const unreadable = [...warnings.matchAll(/could not open directory '(.+)': /g)].map(
    ([, folder = '']) => folder,
  );
  return { modified, untracked: withTag('?'), unreadable };
}

/** Over a worktree's submodules too, with ignored files, and with a folder that holds no tracked file as one entry. */
export async function differencesInAll(checkouts: Checkout[]): Promise<Differences> {
  const all: Differences = { modified: [], untracked: [] };
  for (const checkout of checkouts) {
    const [modified, { untracked }] = await Promise.all([modifiedIn(checkout), scanFolders(checkout)]);
    all.modified = all.modified.concat(modified.map((file) => checkout.prefix + file));
    all.untracked = all.untracked.concat(untracked.map((file) => checkout.prefix + file));
  }
  return all;
}

/**
 * Whether the file has the very bytes of its blob. One that was committed against its attributes, say with CRLF, does,
 * and yet looks modified to git as soon as it is written.
 */
export async function isAsCommitted(checkout: Checkout, entry: TrackedFile): Promise<boolean> {
  const file = path.join(checkout.path, entry.path);
  try {
    if (entry.mode === MODE.submodule) return isFolder(file);
    const status = lstatOf(file);
    if (!status?.isFile() || entry.mode !== (status.mode & constants.S_IXUSR ? MODE.program : MODE.file))
      return false;
    const hash = createHash(entry.blob.length === 64 ? 'sha256' : 'sha1').update(`blob ${status.size}\0`);
    return (await hashFile(hash, file)) === entry.blob;
  } catch {
    return false;
  }
}

async function modifiedIn(checkout: Checkout): Promise<string[]> {
  if (!isFolder(checkout.path)) return ['.'];
  return (await isUnwritten(checkout)) ? [] : (await differencesIn(checkout)).modified;
}
