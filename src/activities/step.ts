import { ApplicationFailure, Context } from '@temporalio/activity';
import { existsSync } from 'node:fs';
import path from 'node:path';
import pRetry from 'p-retry';
import type { StepId } from '../domain/agent-call.ts';
import type { CheckResult, ProofRecord, Rejection, StepRecord } from '../domain/evidence.ts';
import { MachineFault } from '../domain/machine-fault.ts';
import type { RejectionSummary } from '../domain/repair-policy.ts';
import { clip, messageOf, oneLine } from '../domain/text.ts';
import type { EvidenceFile } from '../domain/workflow-messages.ts';
import type { CheckRunner } from '../gates/check-runner.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { GitKilled } from '../repository/git/git.ts';
import type { CheckCommand, CheckRequest, JobScope } from '../repository/worktrees/types.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import { digest, readJson, writeAtomically, writeJson } from '../system/files.ts';
import { stepsFolder } from '../system/home-layout.ts';
import type { OpenRuns, RunFiles } from './run-files.ts';

const HEARTBEAT_MS = 1000;

type StepWrapper = <Input = void, Result = void>(
  take: (step: StepContext, input: Input) => Promise<Result>,
) => (step: StepId, input: Input) => Promise<Result>;

/** Makes activities that are taken once: repeated, one gives the result that it left in its folder. */
export function stepActivities(openRuns: OpenRuns): StepWrapper {
  return (take) => (step, input) =>
    withHeartbeat(async (cancellation) => {
      const run = await openRuns.run(step);
      return openRuns.running.take(stepFolder(run, step), (superseded) => {
        const context = new StepContext(run, step, AbortSignal.any([cancellation, superseded]));
        return context.once('result', () => take(context, input));
      });
    });
}

/** Heartbeats on a timer, since agents go quiet, and hands the workflow any error as the machine's fault. */
export async function withHeartbeat<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const activity = Context.current();
  const timer = activity.info.isLocal ? undefined : setInterval(() => activity.heartbeat(), HEARTBEAT_MS);
  try {
    return await despiteKilledGit(() => work(activity.cancellationSignal));
  } catch (error) {
    // The worker is shutting down, or Temporal has given this attempt up: the next one attaches.
    if (activity.cancellationSignal.aborted) throw activity.cancellationSignal.reason;
    // On another machine, one activity takes the step of another.
    if (error instanceof ApplicationFailure) throw error;
    activity.log.warn('A step failed', { error });
    const details = error instanceof MachineFault ? [error.details] : [];
    throw ApplicationFailure.nonRetryable(clip(masked(messageOf(error)), 1500), 'MachineFault', ...details);
  } finally {
    clearInterval(timer);
  }
}

/** Every step is safe to repeat, so a killed git is treated like a killed worker. */
export function despiteKilledGit<Result>(work: () => Promise<Result>): Promise<Result> {
  return pRetry(work, { retries: 5, minTimeout: 0, shouldRetry: ({ error }) => error instanceof GitKilled });
}

/** For text that goes into Temporal's history or into an evidence file. */
export function masked(text: string): string {
  return mask(text, secretsIn(process.env));
}

export function ownerFolder({ project, ref }: RunFiles, owner: string): string {
  return path.join(stepsFolder(project, ref.epoch), path.basename(path.join('/', owner)));
}

export function stepFolder(run: RunFiles, { owner, number }: Pick<StepId, 'owner' | 'number'>): string {
  return path.join(ownerFolder(run, owner), String(Math.trunc(number)));
}

/** One step's folder, and what can be done in it. */
export class StepContext {
  readonly folder: string;
  /** The names under which its workflow, and the step itself, hold worktrees. */
  readonly holders: { workflow: string; step: string };

  constructor(
    readonly run: RunFiles,
    readonly id: StepId,
    readonly signal: AbortSignal,
    readonly startedAt = Date.now(),
  ) {
    this.folder = stepFolder(run, id);
    this.holders = { workflow: `${id.epoch}/${id.owner}`, step: `${id.epoch}/${id.owner}/${id.number}` };
  }

  in(repo: OpenRepository): RepositoryStep {
    return new RepositoryStep(this, repo);
  }

  /** Does the work unless an earlier try of this step has left its result under this name. */
  async once<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const file = path.join(this.folder, `${name}.json`);
    const kept = await readJson<{ value: Result }>(file);
    if (kept) return kept.value;
    const value = await work();
    await writeJson(file, { value });
    return value;
  }

  /** For a result that the fault may have spoilt, such as a commit that only the clone had. */
  oncePerTry<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return this.once(path.basename(this.scope(name).folder), work);
  }

  /** Whether `once` has kept something under this name. */
  has(name: string): boolean {
    return existsSync(path.join(this.folder, `${name}.json`));
  }

  /** What `once` kept, in this step or in another of the same workflow. */
  async recall<Result>(name: string, number = this.id.number): Promise<Result | undefined> {
    const file = path.join(stepFolder(this.run, { ...this.id, number }), `${name}.json`);
    return (await readJson<{ value: Result }>(file))?.value;
  }

  /** Each try after a fault gets new jobs, while a try after a crash finds the same ones. */
  scope(name: string): JobScope {
    const { tries } = this.id;
    return {
      folder: path.join(this.folder, tries > 0 ? `${name}~${tries + 1}` : name),
      tries,
      signal: this.signal,
    };
  }

  async writeEvidence(name: string, text: string): Promise<EvidenceFile> {
    const file = path.join(this.folder, `${name}.md`);
    await writeAtomically(file, `${masked(text).trimEnd()}\n`);
    return path.relative(this.run.folder, file);
  }

  async setback({ kind, gate, summary, detail }: Rejection): Promise<RejectionSummary> {
    const evidence = [await this.writeEvidence('rejection', detail)];
    // Running out of time twice is no sign of being stuck, if the work moves on.
    const fingerprint = kind === 'timeout' ? undefined : fingerprintOf(detail);
    return { kind, gate, summary: oneLine(masked(summary), 300), evidence, fingerprint };
  }

  record(record: StepRecord): Promise<void> {
    return writeJson(path.join(this.folder, 'step.json'), record);
  }

  recordOf(number: number): Promise<StepRecord | undefined> {
    return readJson(path.join(stepFolder(this.run, { ...this.id, number }), 'step.json'));
  }
}

/** A step with the repository that it works in. */
export class RepositoryStep extends StepContext {
  constructor(
    { run, id, signal, startedAt }: StepContext,
    readonly repo: OpenRepository,
  ) {
    super(run, id, signal, startedAt);
  }

  check(name: string, request: Omit<CheckRequest, 'holder' | 'scope'>): Promise<CheckResult[]> {
    return this.repo.worktrees.check({ ...request, holder: this.holders.step, scope: this.scope(name) });
  }

  runner(lane: CheckRequest['lane'], base: string, passedOnBase: CheckRunner['passedOnBase']): CheckRunner {
    const check: CheckRunner['check'] = (name, request) => this.check(name, { ...request, lane, base });
    return { repository: this.repo.name, base, runBase: this.repo.baseCommit, passedOnBase, check };
  }

  async recordProof(
    proof: Pick<ProofRecord, 'of' | 'base' | 'commit' | 'checks'> & Partial<ProofRecord>,
  ): Promise<void> {
    return this.record({
      kind: 'proof',
      revision: proof.story && (await this.run.findStory(proof.story))?.revision?.id,
      repository: this.repo.name,
      attempt: 1,
      notes: [],
      flags: [],
      startedAt: this.startedAt,
      endedAt: Date.now(),
      ...proof,
    });
  }
}

/** A command that runs as a check does, with no retries and no artefacts. */
export function plainCheck(run: string, timeout: number): CheckCommand {
  return { run, timeout, retries: 0, exclusive: false, artefacts: [] };
}

/** Equal for two failures that differ only in times, process ids, addresses and hashes. */
export function fingerprintOf(text: string): string {
  const volatile = /\d+\.\d+|\d+\s?(?:ms|s)\b|\d\d:\d\d(?::\d\d)?|\b(?:0x)?[0-9a-f]{7,}\b|\b\d{4,}\b/g;
  return digest(text.replace(volatile, '#'), 10);
}
