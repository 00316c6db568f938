import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/text.ts';
import { unlessMissing } from '../home/files.ts';
import { git, GitKilled, gitList, lines, type GitOptions } from './git.ts';

export interface RefUpdate {
  ref: string;
  /** `null` deletes the ref. */
  to: string | null;
  /** Where it must be now; `null` if it must not exist. Left out, it can be anywhere. */
  from?: string | null;
}

/** A ref was not where its update expected it. */
export class RefMoved extends Error {
  override name = 'RefMoved';
}

// Git holds a ref's lock for milliseconds.
const STALE_LOCK_MS = 3000;
const SAME_MOMENT_MS = 100;
const LOCK_TRIES = 40;
const SWAP_TRIES = 50;

/** Object ids by ref, for the refs at or below these names. */
export async function readRefs(where: GitOptions, names: string[]): Promise<Map<string, string>> {
  const rows = await gitList(['for-each-ref', '--format=%(refname) %(objectname)', ...names], where);
  return new Map(rows.map((row) => row.split(' ') as [string, string]));
}

/** One transaction, written in the order given. It clears stale locks on these refs, and no others. */
export async function updateRefs(gitDir: string, where: GitOptions, updates: RefUpdate[]): Promise<void> {
  if (updates.length === 0) return;
  const input = lines(['start', ...updates.map(instruction), 'commit']);
  for (let tries = 1; ; tries++) {
    try {
      await git(['update-ref', '--no-deref', '-m', 'tidemill', '--stdin'], {
        ...where,
        input,
        detached: true,
      });
      return;
    } catch (error) {
      const said = messageOf(error);
      if (/but expected|reference already exists|unable to resolve reference/.test(said))
        throw new RefMoved(said);
      // Only another try finds, and clears, the locks that a killed git has left.
      const mayBeLocked =
        error instanceof GitKilled || updates.some(({ ref }) => said.includes(`${ref}.lock`));
      if (tries === LOCK_TRIES || !mayBeLocked) throw error;
      for (const update of updates) await clearIfStale(gitDir, update);
      await sleep(100);
    }
  }
}

/** Repeats a read and its update for as long as other writers come in between. */
export async function compareAndSwap<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof RefMoved) || tries === SWAP_TRIES) throw error;
      await sleep(Math.random() * 20 * tries);
    }
  }
}

function instruction({ ref, to, from }: RefUpdate): string {
  if (from === null && to !== null) return `create ${ref} ${to}`;
  return [to === null ? `delete ${ref}` : `update ${ref} ${to}`, ...(from ? [from] : [])].join(' ');
}

async function clearIfStale(gitDir: string, { ref, to }: RefUpdate): Promise<void> {
  const takenAt = async (lock: string): Promise<number | undefined> =>
    (await unlessMissing(stat(path.join(gitDir, lock))))?.mtimeMs;
  const [own, shared] = await Promise.all([takenAt(`${ref}.lock`), takenAt('packed-refs.lock')]);
  if (own === undefined || Math.abs(Date.now() - own) < STALE_LOCK_MS) return;
  // A deletion takes the lock that all refs share right after the ref's own. One from any other moment is not ours.
  const tookShared = to === null && shared !== undefined && shared >= own && shared - own < SAME_MOMENT_MS;
  for (const lock of [...(tookShared ? ['packed-refs.new', 'packed-refs.lock'] : []), `${ref}.lock`])
    await rm(path.join(gitDir, lock), { force: true });
}
