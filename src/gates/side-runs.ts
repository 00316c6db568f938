// Makes the whole runs that later gates will ask for while the story's checks run, and keeps their results until then.
import { type CheckResult, passed } from '../domain/evidence.ts';
import type { Settings } from '../domain/settings.ts';
import type { CheckCommand } from '../repository/worktrees/types.ts';
import type { CheckRunner, CommandResults, PlannedRun } from './check-runner.ts';
import type { GateInput } from './gate-input.ts';

export interface SideRun extends PlannedRun {
  /** For a run that is meant to fail: whether it has failed in no other way. Any other run must pass. */
  failsAsMeant?: (results: CheckResult[]) => Promise<boolean>;
}

export interface Forecast {
  runs: SideRun[];
  /** By command: how long it takes with nothing beside it. */
  aloneMs: Map<string, number>;
}

/** How many times as long as alone a run may take beside others. */
const SLOWEST = 6;
const GRACE_MS = 30_000;
const CLASH =
  'A check failed beside other runs of it and passed alone, so from here on a story makes one run at a time. If it needs a fixed port or a shared database, mark it `exclusive` in tidemill.yaml';

/** The pinned settings whose checks have been seen to clash. A new worker finds that out again. */
const clashing = new WeakSet<Settings>();

/**
 * A result is given only to a gate that asks for the same commands on the same commit, so a wrong forecast costs time
 * and changes no verdict. Runs can disturb each other, so a failure beside others counts against nobody: it is made again alone.
 */
export class SideRuns {
  /** Answers from the side runs where it can. */
  readonly runner: CheckRunner;
  /** Empty unless there were side runs. */
  readonly aloneMs = new Map<string, number>();
  private readonly kept = new Map<string, CheckResult[]>();
  private readonly failed = new Set<string>();

  constructor(
    private readonly plain: CheckRunner,
    private readonly proof: Pick<GateInput, 'settings' | 'evidence'>,
  ) {
    const check: CheckRunner['check'] = async (name, request) => {
      const key = keyOf(request, name);
      const results = this.kept.get(key) ?? (await plain.check(name, request));
      if (this.failed.has(key) && results.every(passed)) this.noteClash();
      return results;
    };
    this.runner = { ...plain, check };
  }

  /** Returns when both the checks and the side runs have ended. */
  async beside(
    foresee: () => Promise<Forecast>,
    runChecks: (runner: CheckRunner) => Promise<CommandResults>,
  ): Promise<CommandResults> {
    if (clashing.has(this.proof.settings)) return runChecks(this.plain);
    const withdrawal = new AbortController();
    // A fault that is not of the side runs' own making comes back when a gate asks.
    const ended = this.run(foresee, withdrawal.signal).catch(() => undefined);
    const drop = async (): Promise<void> => {
      withdrawal.abort();
      await ended;
      this.kept.clear();
    };
    const check: CheckRunner['check'] = async (name, request) => {
      if (withdrawal.signal.aborted) return this.plain.check(name, request);
      return this.checkUndisturbed(name, request, drop);
    };
    let outcome: CommandResults | undefined;
    try {
      outcome = await runChecks({ ...this.plain, check });
      return outcome;
    } finally {
      await (outcome && !outcome.failure ? ended : drop());
    }
  }

  /** A red command's own retry runs alone. One that has none, hangs or changes files is given one here. */
  private async checkUndisturbed(
    name: string,
    request: Parameters<CheckRunner['check']>[1],
    drop: () => Promise<void>,
  ): Promise<CheckResult[]> {
    const retry = { hasBegun: false };
    const beforeRetry = (): Promise<void> => {
      retry.hasBegun = true;
      return drop();
    };
    const first = await this.plain.check(name, { ...request, beforeRetry });
    if (!retry.hasBegun && first.every(passed)) return first;
    await drop();
    if (this.aloneMs.size === 0) return first;
    const results = retry.hasBegun ? first : await this.plain.check(`${name}-alone`, request);
    if (results.every(passed)) this.noteClash();
    return results;
  }

  private async run(foresee: () => Promise<Forecast>, withdrawn: AbortSignal): Promise<void> {
    const { runs, aloneMs } = await foresee();
    if (runs.length === 0 || withdrawn.aborted) return;
    for (const [command, ms] of aloneMs) this.aloneMs.set(command, ms);
    await Promise.allSettled(
      runs.map(async ({ name, commit, checks, failsAsMeant }) => {
        const once = checks.map((check) => ({ ...check, retries: 0, timeout: this.timeoutOf(check) }));
        const results = await this.plain.check(`${name}-beside`, {
          commit,
          checks: once,
          all: failsAsMeant !== undefined,
          withdrawn,
        });
        const key = keyOf({ commit, checks }, name);
        const hasVerdicts = results.every((result) => passed(result) || result.verdict === 'red');
        if (results.every(passed) || (hasVerdicts && (await failsAsMeant?.(results))))
          this.kept.set(key, results);
        else if (!failsAsMeant) this.failed.add(key);
        else if (!hasVerdicts) clashing.add(this.proof.settings);
      }),
    );
  }

  /** A run that has lost its port may hang, and the story waits for it. */
  private timeoutOf({ run, timeout }: CheckCommand): number {
    return Math.min(timeout, SLOWEST * (this.aloneMs.get(run) ?? Infinity) + GRACE_MS);
  }

  private noteClash(): void {
    if (!this.proof.evidence.flags.includes(CLASH)) this.proof.evidence.flags.push(CLASH);
    clashing.add(this.proof.settings);
  }
}

function keyOf({ commit, checks }: Omit<PlannedRun, 'name'>, name: string): string {
  return JSON.stringify([name, commit, checks.map(({ run }) => run)]);
}
