import { interruptJobs } from '../../jobs/index.ts';
import { hasRunningJob } from '../../jobs/job-files.ts';
import { type FileLease, swapLease } from '../../system/file-lease.ts';
import { isAlive, ownIdentity, type ProcessIdentity } from '../../system/process-identity.ts';

type WatchedLane = 'story' | 'merge' | 'upkeep';

export type WorktreeHolder =
  /** Lasts until it is released, whatever happens to the worker. */
  | { lane: 'agent'; holder: string }
  /** Lasts while its watcher lives, or a job runs in its scope. */
  | { lane: WatchedLane; holder: string; scope: string; watcher?: ProcessIdentity };

export type WorktreeLease = FileLease<WorktreeHolder>;

// Other processes cannot wake this one.
const POLL_MS = 500;
const waiters = new Set<() => void>();

/** A holder with this process as its watcher. */
export function watchedHolder(lane: WatchedLane, holder: string, scope: string): WorktreeHolder {
  return { lane, holder, scope, watcher: ownIdentity() };
}

/** Also wakes whoever waits in this process. */
export async function swapWorktreeLease(
  lease: WorktreeLease,
  content?: WorktreeHolder,
): Promise<WorktreeLease | undefined> {
  const swapped = await swapLease(lease, content);
  if (swapped) for (const wake of waiters) wake();
  return swapped;
}

/** Takes a lease that is vacant, or that is this scope's already. */
export async function takeLease(
  lease: WorktreeLease,
  content: WorktreeHolder,
): Promise<WorktreeLease | undefined> {
  const taken = await swapWorktreeLease(lease, content);
  const former = lease.content;
  // A command can outlive a runner that was killed.
  if (taken && former && former.lane !== 'agent' && !isFor(taken, former.scope))
    await interruptJobs(former.scope);
  return taken;
}

/** Holds the lease during the work. If only the watching stopped, it stays for the job that goes on. */
export async function holding<T>(
  lease: WorktreeLease,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } finally {
    const { content } = lease;
    const goesOn =
      content && content.lane !== 'agent' && (signal.aborted || (await hasRunningJob(content.scope)));
    await swapWorktreeLease(lease, goesOn ? { ...content, watcher: undefined } : undefined);
  }
}

export function isFor({ content }: WorktreeLease, scope: string): boolean {
  return content !== undefined && content.lane !== 'agent' && content.scope === scope;
}

export async function isVacant({ content }: WorktreeLease): Promise<boolean> {
  if (!content) return true;
  if (content.lane === 'agent') return false;
  if (content.watcher && isAlive(content.watcher)) return false;
  return !(await hasRunningJob(content.scope));
}

/** Tries again whenever a lease changes. */
export async function keepTrying<T>(attempt: () => Promise<T | undefined>, signal: AbortSignal): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    let wake = (): void => undefined;
    // Listening starts before the attempt, so that a change during it is not missed.
    const woken = new Promise<void>((resolve) => (wake = resolve));
    const timer = setTimeout(wake, POLL_MS);
    waiters.add(wake);
    signal.addEventListener('abort', wake);
    try {
      const result = await attempt();
      if (result !== undefined) return result;
      await woken;
    } finally {
      clearTimeout(timer);
      waiters.delete(wake);
      signal.removeEventListener('abort', wake);
    }
  }
}
