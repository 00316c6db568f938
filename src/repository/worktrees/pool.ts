import path from 'node:path';
import { readLease } from '../../system/file-lease.ts';
import { withMutex } from '../../system/mutex.ts';
import {
  isFor,
  isVacant,
  keepTrying,
  swapWorktreeLease,
  takeLease,
  watchedHolder,
  type WorktreeHolder,
} from './leases.ts';
import { addLocation, type AgentPool, listLocations, type Pool, type WorktreeLocation } from './locations.ts';
import { fingerprintsOf } from './setup-inputs.ts';
import { readState, saveState } from './state.ts';
import { abandonSetup } from './teardown.ts';
import type { CheckRequest, LeasedWorktree, PooledWorktree, WorktreeContext } from './types.ts';

export async function listPool(folder: string, pool?: Pool): Promise<PooledWorktree[]> {
  const locations = (await listLocations(folder)).filter((location) => !pool || location.pool === pool);
  return Promise.all(locations.map(async (each) => ({ ...each, lease: await readLease(leaseFolder(each)) })));
}

export function leaseForAgent(
  context: WorktreeContext,
  holder: string,
  prefer?: string,
  pool: AgentPool = 'agent',
): Promise<LeasedWorktree> {
  return withMutex(`agent pool ${context.folder}`, async () => {
    for (;;) {
      // A call that an earlier release began goes on in its worktree, whichever pool that is in.
      const worktrees = (await listPool(context.folder)).filter((pooled) => pooled.pool !== 'check');
      const held = worktrees.find(({ lease }) => lease.content?.holder === holder);
      if (held) return { ...context, ...held };
      const free = worktrees.filter(({ lease }) => !lease.content);
      const chosen =
        free.find((pooled) => pooled.path === prefer) ??
        (await mostReady(
          context,
          free.filter((pooled) => pooled.pool === pool),
        )) ??
        (await addToPool(context, pool));
      const taken = await take(context, chosen, { lane: 'agent', holder });
      if (taken) return taken;
    }
  });
}

export async function leaseForCheck(
  context: WorktreeContext,
  request: CheckRequest,
): Promise<LeasedWorktree> {
  const { lane, holder, scope } = request;
  const content = watchedHolder(lane, holder, scope.folder);
  // Whoever comes back to a running job goes past the queue, which may be waiting for that very worktree.
  const held = (await listPool(context.folder, 'check')).find(({ lease }) => isFor(lease, scope.folder));
  const resumed = held && (await take(context, held, content));
  if (resumed) return resumed;

  const attempt = (): Promise<LeasedWorktree | undefined> =>
    withMutex(`check pool ${context.folder}`, async () => {
      const chosen = await chooseForCheck(context, request);
      return chosen && take(context, chosen, content);
    });
  return withMutex(`${lane} lane ${context.folder}`, () => keepTrying(attempt, scope.signal), scope.signal);
}

export async function release(folder: string, holder: string): Promise<void> {
  for (const pooled of await listPool(folder)) {
    if (!`${pooled.lease.content?.holder ?? ''}/`.startsWith(`${holder}/`)) continue;
    const state = await readState(pooled);
    await abandonSetup(pooled, state);
    // The next holder must not take these files for its own work.
    await saveState(pooled, { ...state, prepared: undefined });
    await swapWorktreeLease(pooled.lease);
  }
}

/** A crash between a check's last record and the end of its lease leaves that lease behind. */
export async function releaseScope(folder: string, scope: string): Promise<void> {
  for (const { lease } of await listPool(folder, 'check'))
    if (isFor(lease, scope)) await swapWorktreeLease(lease);
}

export async function take(
  context: WorktreeContext,
  pooled: PooledWorktree,
  content: WorktreeHolder,
): Promise<LeasedWorktree | undefined> {
  const lease = await takeLease(pooled.lease, content);
  return lease && { ...context, ...pooled, lease };
}

/** An abandoned lease is taken last: a restarted worker may still come back for what its check left there. */
async function chooseForCheck(
  context: WorktreeContext,
  { lane, commit }: CheckRequest,
): Promise<PooledWorktree | undefined> {
  const worktrees = await listPool(context.folder, 'check');
  const inLane = worktrees.filter(({ lease }) => lease.content?.lane === lane);
  const isFull = inLane.length >= (lane === 'story' ? context.settings.checkConcurrency : 1);
  if (isFull && lane === 'story') return firstVacant(inLane);
  const free = worktrees.filter(({ lease }) => !lease.content);
  return (
    (await mostReady(context, free, commit)) ??
    (isFull ? await firstVacant(inLane) : undefined) ??
    addToPool(context, 'check')
  );
}

async function firstVacant(worktrees: PooledWorktree[]): Promise<PooledWorktree | undefined> {
  for (const pooled of worktrees) if (await isVacant(pooled.lease)) return pooled;
  return undefined;
}

/** The one with the least set-up left to do. */
async function mostReady(
  context: WorktreeContext,
  free: PooledWorktree[],
  commit?: string,
): Promise<PooledWorktree | undefined> {
  if (free.length < 2 || context.settings.setup.length === 0) return free[0];
  const states = await Promise.all(free.map(readState));
  const done = states.map(({ steps }) => steps.map(({ fingerprint }) => fingerprint));
  const differ = new Set(done.map(String)).size > 1;
  const wanted =
    commit && differ
      ? fingerprintsOf(context.settings, await context.repository.commits.listFiles(commit))
      : done.flat();
  const scores = done.map((fingerprints) => fingerprints.filter((each) => wanted.includes(each)).length);
  return free[scores.indexOf(Math.max(...scores))];
}

async function addToPool({ home, folder }: WorktreeContext, pool: Pool): Promise<PooledWorktree> {
  const location = await addLocation(home, folder, pool);
  return { ...location, lease: { folder: leaseFolder(location), version: 0 } };
}

function leaseFolder(location: WorktreeLocation): string {
  return path.join(location.records, 'lease');
}
