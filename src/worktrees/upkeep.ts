import { execa } from 'execa';
import { ownIdentity } from '../jobs/identity.ts';
import { interruptJobs } from '../jobs/index.ts';
import type { Context } from './context.ts';
import { remove } from './files.ts';
import { holding, isFor, isVacant } from './leases.ts';
import { forgetPlace, type Pool } from './place.ts';
import { listMembers, take, type Member } from './pool.ts';
import { readState, setupFolder } from './state.ts';
import { needsTeardown, tearDown } from './teardown.ts';
import type { JobScope } from './worktree.ts';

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
  return Promise.all((await listMembers(folder)).map(describe));
}

/** Removes the worktrees that nobody holds and that owe no teardown, and gives those. It needs no settings. */
export async function removeFreeWorktrees(home: string, folder: string): Promise<WorktreeListing[]> {
  const removed: WorktreeListing[] = [];
  for (const member of await listMembers(folder)) {
    const { place } = member;
    const listing = await describe(member);
    if (listing.holder !== undefined || listing.owesTeardown) continue;
    if (!(await takeForUpkeep(member, place.records))) continue;
    await interruptJobs(setupFolder(place));
    await remove(place.path);
    await forgetPlace(home, place);
    removed.push(listing);
  }
  return removed;
}

export async function tearDownFree(context: Context, scope: JobScope): Promise<void> {
  const tearingDown = (await listMembers(context.folder)).map(async (member) => {
    const { place, seat } = member;
    const isMine = isFor(seat, scope.folder);
    if (!isMine && !((await isVacant(seat)) && needsTeardown(await readState(place)))) return;
    const taken = await takeForUpkeep(member, scope.folder);
    if (!taken) return;
    await holding(taken.seat, scope.signal, async () =>
      tearDown(context, place, await readState(place), scope),
    );
  });
  await Promise.all(tearingDown);
}

/** In bytes on the disk. */
export async function sizeOf(folder: string): Promise<number> {
  const { stdout } = await execa('du', ['-sk', folder], { reject: false });
  return (Number.parseInt(stdout, 10) || 0) * 1024;
}

async function takeForUpkeep(member: Member, scope: string): Promise<Member | undefined> {
  return take(member, { lane: 'upkeep', holder: 'upkeep', scope, watcher: ownIdentity() });
}

async function describe({ place, seat }: Member): Promise<WorktreeListing> {
  return {
    path: place.path,
    pool: place.pool,
    bytes: await sizeOf(place.path),
    holder: (await isVacant(seat)) ? undefined : seat.lease?.holder,
    owesTeardown: (await readState(place)).teardown !== undefined,
  };
}
