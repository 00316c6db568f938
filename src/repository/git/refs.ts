import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import pRetry from 'p-retry';
import { unlessMissing } from '../../system/files.ts';
import { git, GitKilled, gitList, type GitOptions, lines } from './git.ts';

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
const LOCK_RETRIES = { retries: 39, minTimeout: 100, factor: 1 };
const SWAP_RETRIES = { retries: 49, minTimeout: 10, factor: 1.15, maxTimeout: 500, randomize: true };

/** Object ids by ref, for the refs at or below these names. */
export async function readRefs(where: GitOptions, names: string[]): Promise<Map<string, string>> {
  const rows = await gitList(['for-each-ref', '--format=%(refname) %(objectname)', ...names], where);
  return new Map(rows.map((row) => row.split(' ') as [string, string]));
}

export async function readRef(where: GitOptions, ref: string): Promise<string | undefined> {
  return (await readRefs(where, [ref])).get(ref);
}

/** One transaction, written in the order given. It clears stale locks on these refs, and no others. */
export async function updateRefs(gitDir: string, where: GitOptions, updates: RefUpdate[]): Promise<void> {
  if (updates.length === 0) return;
  const input = lines(['start', ...updates.map(instruction), 'commit']);
  const args = ['update-ref', '--no-deref', '-m', 'tidemill', '--stdin'];
  await pRetry(() => git(args, { ...where, input, detached: true }), {
    ...LOCK_RETRIES,
    async onFailedAttempt({ error, retriesLeft }) {
      const { message } = error;
      if (/but expected|reference already exists|unable to resolve reference/.test(message))
        throw new RefMoved(message);
      // Only another try finds, and clears, the locks that a killed git has left.
      const mayBeLocked =
        error instanceof GitKilled || updates.some(({ ref }) => message.includes(`${ref}.lock`));
      if (retriesLeft === 0 || !mayBeLocked) throw error;
      for (const update of updates) await clearIfStale(gitDir, update);
    },
  });
}

/** Repeats a read and its update for as long as other writers come in between. */
export function compareAndSwap<T>(attempt: () => Promise<T>): Promise<T> {
  return pRetry(attempt, { ...SWAP_RETRIES, shouldRetry: ({ error }) => error instanceof RefMoved });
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
