import type { DeclaredTestChange } from '../../src/domain/agent-reply.ts';
import type { Work } from '../../src/domain/code-change.ts';
import type { Rejection } from '../../src/domain/evidence.ts';
import { MachineFault } from '../../src/domain/machine-fault.ts';
import type { Settings } from '../../src/domain/settings.ts';
import { runOnCommit } from '../../src/gates/check-runner.ts';
import type { openProver } from '../../test/support/prover.ts';

/** `stops` are in the order met. `needsPerson` is set if the last is one that no planner can excuse. */
export type Replay =
  { kind: 'unusable'; why: string } | { kind: 'replayed'; stops: Rejection[]; needsPerson: boolean };

/** Proves a commit as a story that declares nothing. After each finding, a planner is taken to excuse all that it can. */
export async function replay(
  prover: Awaited<ReturnType<typeof openProver>>,
  settings: Settings,
  work: Work,
): Promise<Replay> {
  const runner = prover.runnerOn(work.base, settings.checks);
  const { failure } = await runOnCommit(runner, 'base', work.base, settings.checks);
  if (failure) return { kind: 'unusable', why: `\`${failure.command}\` fails on its parent` };

  const changed = await prover.commits.changedPaths(work.base, work.commit);
  const changesTests: DeclaredTestChange[] = [];
  const stops: Rejection[] = [];
  try {
    for (;;) {
      const { rejection } = await prover.proveWork(work, runner, { changesTests });
      if (!rejection) return { kind: 'replayed', stops, needsPerson: false };
      const { gate } = rejection;
      if (gate && stops.some((stop) => stop.gate === gate))
        return { kind: 'replayed', stops, needsPerson: true };
      stops.push(rejection);
      if (!gate) return { kind: 'replayed', stops, needsPerson: true };
      const named = [...rejection.detail.matchAll(/^- ([^\s:,]+)/gm)].map(([, file]) => file);
      const shown = gate === 'removed-tests' ? [...named, ...changed] : named;
      changesTests.push(
        ...shown.map((file) => ({ file, why: 'it is history', removes: true, excuses: gate })),
      );
    }
  } catch (error) {
    if (error instanceof MachineFault) return { kind: 'unusable', why: error.message.split('\n')[0] };
    throw error;
  }
}
