// What the canary and the mutants share: they break something on purpose, within `proof.time`.
import type { CheckCommand } from '../../repository/worktrees/types.ts';
import type { MeasuredInput, TestedInput } from '../results/measure-tests.ts';
import type { TestRun } from '../results/test-runs.ts';
import type { TestsConcerned } from '../results/tests-concerned.ts';

export interface ConcernedInput extends TestedInput {
  concerned: TestsConcerned;
}

export interface BreakingInput extends MeasuredInput, ConcernedInput {
  budget: ProofBudget;
}

const SLOWER = 3;
const GRACE_MS = 10_000;

export class ProofBudget {
  /** `aloneMs` has what the commands that ran side by side take alone. */
  constructor(
    public leftMs: number,
    private readonly aloneMs: Map<string, number>,
  ) {}

  /** What it takes to make these runs again. */
  costOf(runs: TestRun[]): number {
    const costs = runs.map(({ check, result }) =>
      result.verdict === 'timeout'
        ? result.durationMs
        : Math.min(result.durationMs, this.aloneMs.get(check.run) ?? Infinity),
    );
    return costs.reduce((total, cost) => total + cost, 0);
  }

  async spend(run: () => Promise<TestRun[]>): Promise<TestRun[]> {
    const startedAt = performance.now();
    const runs = await run();
    // After a crash the jobs have run already, and give their times back at once.
    this.leftMs -= Math.max(
      performance.now() - startedAt,
      this.costOf(runs.filter(({ result }) => !result.cached)),
    );
    return runs;
  }
}

/** A command that is meant to fail, and may hang instead. `usual` is its run on the story's own code. */
export function meantToFail(command: CheckCommand, usual: TestRun): CheckCommand {
  const timeout = Math.min(command.timeout, SLOWER * usual.result.durationMs + GRACE_MS);
  return { ...command, timeout, retries: 0, artefacts: [], needsTests: false, uncached: true };
}
