import { spawnSync } from 'node:child_process';
import path from 'node:path';
import {
  listWorktrees,
  openWorktrees,
  removeFreeWorktrees,
} from '../../../src/repository/worktrees/index.ts';
import { swapWorktreeLease } from '../../../src/repository/worktrees/leases.ts';
import { listPool } from '../../../src/repository/worktrees/pool.ts';
import { ownIdentity } from '../../../src/system/process-identity.ts';
import { noting, sampleProject } from './sample.ts';

test('a holder keeps its worktree until it, or a holder above it, is released', async () => {
  const sample = await sampleProject();
  const holders = ['run/S1', 'run/S1/4', 'run/S10'];
  const leased = await Promise.all(holders.map((holder) => sample.prepared(holder)));
  const restarted = openWorktrees(sample);
  expect((await restarted.lease('run/S1/4')).path).toBe(leased[1].path);

  await restarted.release('run/S1');
  const held = (await listWorktrees(sample.folder)).filter(({ holder }) => holder);
  expect(held).toMatchObject([{ holder: 'run/S10', path: leased[2].path }]);
  const next = await restarted.lease('run/S2', leased[1].path);
  expect(next.path).toBe(leased[1].path);
  // Until it is prepared, it holds another story's files.
  await expect(next.takeWork()).rejects.toThrow('has not been prepared');
});

test('slots and ports are unique across the repositories of a home', async () => {
  const sample = await sampleProject();
  const other = openWorktrees({ ...sample, folder: path.join(sample.home, 'other') });
  const leased = await Promise.all(
    [sample.worktrees, other].flatMap((each) => [each.lease('a'), each.lease('b')]),
  );
  expect(leased.map(({ variables }) => variables.TIDEMILL_SLOT).sort()).toEqual(['1', '2', '3', '4']);
  expect(new Set(leased.map(({ variables }) => variables.TIDEMILL_PORT)).size).toBe(4);
});

test('of those who saw a worktree free, exactly one gets it, however late they come', async () => {
  const sample = await sampleProject();
  await sample.worktrees.lease('first');
  await sample.worktrees.release('first');
  const [{ lease }] = await listPool(sample.folder);
  const taken = await Promise.all(
    ['a', 'b', 'c'].map((holder) => swapWorktreeLease(lease, { lane: 'agent', holder })),
  );
  const [winner, ...others] = taken.filter((each) => each !== undefined);
  expect(others).toEqual([]);
  await swapWorktreeLease(winner, { lane: 'agent', holder: 'next' });
  expect(await swapWorktreeLease(lease, { lane: 'agent', holder: 'late' })).toBeUndefined();
});

test("both lanes reuse a check worktree, even a dead process's, but never an agent's", async () => {
  const sample = await sampleProject('', { checkConcurrency: 1, setup: [{ run: noting('$TIDEMILL_SLOT') }] });
  await sample.prepared();
  await sample.worktrees.release('run');
  await sample.worktrees.check(sample.request(['echo 1'], { lane: 'merge' }));

  const [{ lease }] = await listPool(sample.folder, 'check');
  const watcher = { ...ownIdentity(), pid: spawnSync('true').pid };
  await swapWorktreeLease(lease, { lane: 'story', holder: 'accept', scope: sample.scope().folder, watcher });
  await sample.worktrees.check(sample.request(['echo 2']));
  expect(sample.log()).toEqual(['1', '2']);
});

test('a free worktree that is set up is preferred, and cleaning spares those in use', async () => {
  const sample = await sampleProject('', { setup: [{ run: 'true' }] });
  const bare = await sample.worktrees.lease('run/bare');
  const ready = await sample.prepared();
  await sample.worktrees.release('run');
  expect((await sample.worktrees.lease('run/next')).path).toBe(ready.path);

  expect(await removeFreeWorktrees(sample.home, sample.folder)).toMatchObject([{ path: bare.path }]);
  const listing = await listWorktrees(sample.folder);
  expect(listing).toMatchObject([{ path: ready.path, holder: 'run/next' }]);
  expect(listing[0].bytes).toBeGreaterThan(0);
  expect((await sample.worktrees.lease('run/last')).variables).toEqual(bare.variables);
});
