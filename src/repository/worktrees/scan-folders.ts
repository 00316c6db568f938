// Finds what lies in a checkout's folders and is not tracked. A folder is read again only if its ctime has changed, as
// it does whenever a name is added to it or removed, and which no program can set back.
import { type Dirent, readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { encodeNames } from '../../system/file-names.ts';
import { hasCode, lstatOf } from '../../system/files.ts';
import { listTree, type TrackedFolder } from '../git/listing.ts';
import { fromTreeName } from '../git/tree-format.ts';
import { type Checkout, gitIn } from './checkout.ts';

export interface FolderScan {
  /** Ignored or not. A folder without tracked files is one entry, which ends in a slash. */
  untracked: string[];
  /** Each `.git` in a tracked folder below the top. */
  repositories: string[];
}

interface Reading extends FolderScan {
  /** Whether the disk has a tracked name in another case or Unicode form, so that only git can match them. */
  isRespelt: boolean;
}

/** Some file systems keep times only to two seconds, so a second change within those might not show. */
const SETTLED_MS = 2500;
const FOLDERS_PER_TURN = 2000;

/** By the checkout's path. */
const readings = new WeakMap<TrackedFolder, Map<string, { stamp: string; reading: Reading }>>();

export async function scanFolders(checkout: Checkout): Promise<FolderScan> {
  const found: Reading[] = [];
  const waiting = [await listTree(checkout.gitDir, checkout.commit)];
  for (const [position, folder] of waiting.entries()) {
    if ((position + 1) % FOLDERS_PER_TURN === 0) await setImmediate();
    const reading = readUnlessKnown(checkout.path, folder);
    if (!reading) continue;
    found.push(reading);
    for (const inner of folder.folders.values()) waiting.push(inner);
  }
  const untracked = found.some(({ isRespelt }) => isRespelt)
    ? (await gitIn(checkout, ['ls-files', '-z', '--others', '--directory'])).split('\0').filter(Boolean)
    : found.flatMap((reading) => reading.untracked).sort();
  return { untracked, repositories: found.flatMap((reading) => reading.repositories) };
}

/** Gives nothing for what is no folder any more. As for git, one that cannot be read counts as empty. */
function readUnlessKnown(root: string, folder: TrackedFolder): Reading | undefined {
  try {
    const status = lstatOf(`${root}/${folder.path}`.slice(0, -1));
    if (!status?.isDirectory()) return undefined;
    const stamp = `${status.ino} ${status.ctimeMs}`;
    const known = readings.get(folder) ?? new Map<string, { stamp: string; reading: Reading }>();
    const last = known.get(root);
    if (last?.stamp === stamp) return last.reading;
    const isSettled = Date.now() - status.ctimeMs > SETTLED_MS;
    const reading = readFolder(root, folder);
    if (isSettled) readings.set(folder, known.set(root, { stamp, reading }));
    return reading;
  } catch (error) {
    if (hasCode(error, 'EACCES')) return undefined;
    throw error;
  }
}

function readFolder(root: string, { path, files, folders }: TrackedFolder): Reading {
  const entries = readdirSync(encodeNames(`${root}/${path}`), { withFileTypes: true, encoding: 'latin1' });
  const byName = new Map(entries.map((entry) => [fromTreeName(entry.name), entry]));
  const isUntracked = ([name, entry]: [string, Dirent]): boolean =>
    name !== '.git' &&
    !files.has(name) &&
    (entry.isDirectory() ? !folders.has(name) : entry.isFile() || entry.isSymbolicLink());
  return {
    untracked: [...byName]
      .filter(isUntracked)
      .map(([name, entry]) => path + name + (entry.isDirectory() ? '/' : '')),
    repositories: path !== '' && byName.has('.git') ? [`${path}.git`] : [],
    isRespelt: [...files.keys(), ...folders.keys()].some(
      (name) => !byName.has(name) && lstatOf(`${root}/${path}${name}`),
    ),
  };
}
