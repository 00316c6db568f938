// Makes the whole runs that later gates will ask for while the story's checks run, and keeps their results until then.
import { type CheckResult, passed } from '../domain/evidence.ts';
import type { CheckRunner, CommandResults, PlannedRun } from './blame.ts';

export interface Forecast {
  /** A run that is not `mayFail` is expected to pass. */
  runs: (PlannedRun & { mayFail?: boolean })[];
  /** By command: how long it takes with nothing beside it. */
  aloneMs: Map<string, number>;
}

/**
 * A result is given only to a gate that asks for the same commands on the same commit, so a wrong forecast costs time
 * and changes no verdict. Runs can disturb each other, through a port or the load, so at any sign of that all of them
 * are dropped, and each gate makes its own in its turn.
 */
export class SideRuns {
  /** Answers from the side runs where it can. */
  readonly runner: CheckRunner;
  /** Empty unless there were side runs. */
  readonly aloneMs = new Map<string, number>();
  private kept = new Map<string, CheckResult[]>();

  constructor(private readonly plain: CheckRunner) {
    const check: CheckRunner['check'] = async (name, request) =>
      this.kept.get(keyOf(request, name)) ?? plain.check(name, request);
    this.runner = { ...plain, check };
  }

  /** Returns when both the checks and the side runs have ended. A red check is tried again alone. */
  async beside(
    foresee: () => Promise<Forecast>,
    runChecks: (runner: CheckRunner) => Promise<CommandResults>,
  ): Promise<CommandResults> {
    const withdrawal = new AbortController();
    // A fault that is not of the side runs' own making comes back when a gate asks.
    const ended = this.run(foresee, withdrawal.signal).catch(() => undefined);
    const drop = async (): Promise<void> => {
      withdrawal.abort();
      await ended;
      this.kept.clear();
    };
    const check: CheckRunner['check'] = (name, request) =>
      this.plain.check(name, { ...request, beforeRetry: drop });
    let outcome: CommandResults | undefined;
    try {
      outcome = await runChecks({ ...this.plain, check });
      return outcome;
    } finally {
      await (outcome && !outcome.failure ? ended : drop());
    }
  }

  private async run(foresee: () => Promise<Forecast>, withdrawn: AbortSignal): Promise<void> {
    const { runs, aloneMs } = await foresee();
    if (runs.length === 0 || withdrawn.aborted) return;
    for (const [command, ms] of aloneMs) this.aloneMs.set(command, ms);
    const outcomes = await Promise.allSettled(
      runs.map(async ({ name, commit, checks, mayFail }) => {
        const once = checks.map((check) => ({ ...check, retries: 0 }));
        const request = { commit, checks: once, all: mayFail, withdrawn };
        const results = await this.plain.check(`${name}-beside`, request);
        const isUsual = results.every((result) => passed(result) || (mayFail && result.verdict === 'red'));
        return isUsual ? ([keyOf(request, name), results] as const) : undefined;
      }),
    );
    const usual = outcomes.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
    if (usual.length === runs.length) this.kept = new Map(usual);
  }
}

function keyOf({ commit, checks }: Omit<PlannedRun, 'name'>, name: string): string {
  return JSON.stringify([name, commit, checks.map(({ run }) => run)]);
}
