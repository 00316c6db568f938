// The saved histories protect live runs only if a scheduler that decides otherwise fails to replay them.
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import fs from 'node:fs';
import { packageFile } from '../../src/system/package-files.ts';
import { savedHistories } from '../support/histories.ts';

/** The change, the scenario that must notice it, a piece of dist/workflows.cjs, and what takes its place. */
// prettier-ignore
const CHANGES = [
  ['priority reversed', 'priorities', 'a.row.priority - b.row.priority', 'b.row.priority - a.row.priority'],
  ['chain length reversed', 'longest-chain', 'b.row.chain - a.row.chain', 'a.row.chain - b.row.chain'],
  ['dependencies ignored', 'dependencies', 'row.dependsOn.every(', '[].every('],
  ['a slot more', 'slots', 'return run.policy.concurrency - ', 'return run.policy.concurrency + 1 - '],
  ['a slot fewer', 'slots', 'return run.policy.concurrency - ', 'return run.policy.concurrency - 1 - '],
  ['declared paths ignored', 'declared-paths', 'if (paths.length === 0) return true;', 'return true;'],
  ['path claims ignored', 'planned-paths', 'return !holder && ', 'return '],
  ['the budget of calls ignored', 'call-budget', 'if (ceiling === undefined)', "if (!ceiling || measure === 'calls')"],
  ['the budget of dollars ignored', 'dollar-budget', 'if (ceiling === undefined)', "if (!ceiling || measure === 'usd')"],
  ["a provider's pause ignored", 'provider-pause', 'letsCallStart(run, outage))', 'true)'],
  ["a person's pause ignored", 'pause-and-resume', "if (run.phase !== 'paused') startWork", 'startWork'],
  ['a checkpoint ignored', 'wave-checkpoint', 'if (!wave.checkpoint) return false;', 'return false;'],
  ['two merges at once', 'merge-batch', "child.kind === 'merge' && child.repository === repository", "child.kind === 'merge' && candidates.every(({ story }) => child.batch.includes(story))"],
  ['batches of one', 'merge-batch', '!waitsToResolve(run, story))', '!waitsToResolve(run, story)).slice(0, 1)'],
  ['live children not carried over', 'continue-as-new', '= migrate(carried)', '= migrate({ ...carried, children: [] })'],
  ['requests not carried over', 'continue-as-new', '= migrate(carried)', '= migrate({ ...carried, requests: [] })'],
  ['a patch applied without asking', 'many-decisions', "!run.patches.includes('bound-decisions')", 'false'],
];

const bundle = fs.readFileSync(packageFile('dist', 'workflows.cjs'), 'utf8');
const histories = savedHistories();
// Every replay here is meant to fail, and the SDK's core would warn of each.
const telemetryOptions = { logging: { filter: { core: 'ERROR' } } } as const;
beforeAll(() => void Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions }));

// That the unchanged bundle replays them all is shown by replay.test.ts.
test.each(CHANGES)('%s fails a replay of %s', async (_, scenario, before, after) => {
  expect(bundle.split(before).length - 1).toBe(1);
  const workflowBundle = { code: bundle.replace(before, () => after) };
  const recorded = histories.filter(({ name }) => name.includes(`run-${scenario}`));
  let failure: Error | undefined;
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, recorded)) {
    failure = error;
    if (failure) break;
  }
  // Any other error would mean that the change broke the code, not that it decided otherwise.
  expect(failure?.name).toBe('DeterminismViolationError');
});
