// How the gates run commands on a commit.
import { type CheckResult, passed, ranNoTest } from '../domain/evidence.ts';
import type { Settings } from '../domain/settings.ts';
import { type CheckCommand, type CheckRequest, SetupFailure } from '../repository/worktrees/types.ts';

export interface CheckRunner {
  repository: string;
  /** What the change was made on. */
  base: string;
  /** The commit of the user's own branch that the run started from. */
  runBase: string;
  /** The settings' checks that have passed on `base`. One with `paths` may have been skipped there. */
  passedOnBase: Settings['checks'];
  /** Runs commands in a clean worktree. `name` keeps one run's jobs apart from another's. Throws `SetupFailure`. */
  check(
    name: string,
    request: Omit<CheckRequest, 'holder' | 'scope' | 'lane' | 'base'>,
  ): Promise<CheckResult[]>;
}

/** A run of commands that a gate has worked out, and has yet to ask for. */
export interface PlannedRun extends Pick<CheckRequest, 'commit' | 'checks'> {
  name: string;
}

export interface CommandResults {
  results: CheckResult[];
  failure?: CommandFailure;
}

export type CommandFailure =
  ({ during: 'check' } & CheckResult) | { during: 'set-up'; command: string; output: string };

/** A failed set-up is a result too. It does not ask whether the change or the machine is at fault. */
export async function runOnCommit(
  runner: Pick<CheckRunner, 'check'>,
  name: string,
  commit: string,
  checks: CheckCommand[],
  options: Pick<CheckRequest, 'setUpAgain' | 'all' | 'keepsBuild'> = {},
): Promise<CommandResults> {
  try {
    const given = await runner.check(name, { commit, checks, ...options });
    const results = given.map((result, index) =>
      checks[index]?.needsTests && passed(result) && ranNoTest(result)
        ? { ...result, verdict: 'red' as const }
        : result,
    );
    const red = results.find((result) => !passed(result));
    return { results, failure: red && { ...red, during: 'check' } };
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return { results: [], failure: { command: error.command, output: error.output, during: 'set-up' } };
  }
}
