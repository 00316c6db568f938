import { execa } from 'execa';
import { interruptJobs } from '../../jobs/index.ts';
import { removeDespiteModes } from '../../system/files.ts';
import { holding, isFor, isVacant, takeLease, watchedHolder } from './leases.ts';
import { type Pool, removeLocation, sandboxStore } from './locations.ts';
import { listPool, take } from './pool.ts';
import { removeSharedInstall } from './shared-install.ts';
import { readState, setupFolder } from './state.ts';
import { needsTeardown, tearDown } from './teardown.ts';
import type { JobScope, PooledWorktree, WorktreeContext } from './types.ts';

export interface WorktreeListing {
  path: string;
  pool: Pool;
  bytes: number;
  /** Absent if it is free. */
  holder?: string;
  /** Whether `teardown` commands are still to run there. */
  owesTeardown: boolean;
}

/** The worktrees in a repository's folder. */
export async function listWorktrees(folder: string): Promise<WorktreeListing[]> {
  return Promise.all((await listPool(folder)).map(describe));
}

/** Removes the worktrees that nobody holds and that owe no teardown, and gives those. It needs no settings. */
export async function removeFreeWorktrees(home: string, folder: string): Promise<WorktreeListing[]> {
  const removed: WorktreeListing[] = [];
  await removeSharedInstall(folder);
  for (const pooled of await listPool(folder)) {
    const listing = await describe(pooled);
    if (listing.holder !== undefined || listing.owesTeardown) continue;
    if (!(await takeLease(pooled.lease, watchedHolder('upkeep', 'upkeep', pooled.records)))) continue;
    await interruptJobs(setupFolder(pooled));
    await removeDespiteModes(pooled.path);
    await removeLocation(home, pooled);
    removed.push(listing);
  }
  return removed;
}

export async function tearDownFree(context: WorktreeContext, scope: JobScope): Promise<void> {
  const tearingDown = (await listPool(context.folder)).map(async (pooled) => {
    const isMine = isFor(pooled.lease, scope.folder);
    if (!isMine && !((await isVacant(pooled.lease)) && needsTeardown(await readState(pooled)))) return;
    const taken = await take(context, pooled, watchedHolder('upkeep', 'upkeep', scope.folder));
    if (!taken) return;
    await holding(taken.lease, scope.signal, async () => tearDown(taken, await readState(taken), scope));
  });
  await Promise.all(tearingDown);
}

/** In bytes on the disk. */
export async function sizeOf(folder: string): Promise<number> {
  const { stdout } = await execa('du', ['-sk', folder], { reject: false });
  return (Number.parseInt(stdout, 10) || 0) * 1024;
}

async function describe({ lease, ...location }: PooledWorktree): Promise<WorktreeListing> {
  return {
    path: location.path,
    pool: location.pool,
    bytes: (await sizeOf(location.path)) + (await sizeOf(sandboxStore(location))),
    holder: (await isVacant(lease)) ? undefined : lease.content?.holder,
    owesTeardown: (await readState(location)).teardown !== undefined,
  };
}
