import { type Seat as AnySeat, swapSeat } from '../concurrency/seat.ts';
import { isAlive, type Identity } from '../jobs/identity.ts';
import { interruptJobs } from '../jobs/index.ts';
import { hasRunningJob } from './liveness.ts';

export type Lease =
  /** Lasts until it is released, whatever happens to the worker. */
  | { lane: 'agent'; holder: string }
  /** Lasts while its watcher lives, or a job runs in its scope. */
  | { lane: 'story' | 'merge' | 'upkeep'; holder: string; scope: string; watcher?: Identity };

export type Seat = AnySeat<Lease>;

// Other processes cannot wake this one.
const POLL_MS = 500;
const sleepers = new Set<() => void>();

/** Also wakes whoever waits in this process. */
export async function swapLease(seat: Seat, lease?: Lease): Promise<Seat | undefined> {
  const swapped = await swapSeat(seat, lease);
  if (swapped) for (const wake of sleepers) wake();
  return swapped;
}

/** Takes a seat that is vacant, or that is this scope's already. */
export async function takeSeat(seat: Seat, lease: Lease): Promise<Seat | undefined> {
  const taken = await swapLease(seat, lease);
  const former = seat.lease;
  // A command can outlive a runner that was killed.
  if (taken && former && former.lane !== 'agent' && !isFor(taken, former.scope))
    await interruptJobs(former.scope);
  return taken;
}

/** Holds the seat for the work. If only the watching stopped, the lease stays for the job that goes on. */
export async function holding<T>(seat: Seat, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    const { lease } = seat;
    const goesOn = lease && lease.lane !== 'agent' && (signal.aborted || (await hasRunningJob(lease.scope)));
    await swapLease(seat, goesOn ? { ...lease, watcher: undefined } : undefined);
  }
}

export function isFor({ lease }: Seat, scope: string): boolean {
  return lease !== undefined && lease.lane !== 'agent' && lease.scope === scope;
}

export async function isVacant({ lease }: Seat): Promise<boolean> {
  if (!lease) return true;
  if (lease.lane === 'agent') return false;
  if (lease.watcher && isAlive(lease.watcher)) return false;
  return !(await hasRunningJob(lease.scope));
}

/** Tries again whenever a lease changes. */
export async function keepTrying<T>(attempt: () => Promise<T | undefined>, signal: AbortSignal): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    let wake = (): void => undefined;
    // Listening starts before the attempt, so that a change during it is not missed.
    const woken = new Promise<void>((resolve) => (wake = resolve));
    const timer = setTimeout(wake, POLL_MS);
    sleepers.add(wake);
    signal.addEventListener('abort', wake);
    try {
      const result = await attempt();
      if (result !== undefined) return result;
      await woken;
    } finally {
      clearTimeout(timer);
      sleepers.delete(wake);
      signal.removeEventListener('abort', wake);
    }
  }
}
