import { copyFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { CheckResult } from '../../domain/evidence.ts';
import { describeEnding, FORGIVEN_KILLS, neverStarted, wasKilled } from '../../jobs/classify-ending.ts';
import { endJobs } from '../../jobs/index.ts';
import { hasRunningJob, logFile } from '../../jobs/job-files.ts';
import type { JobEnding, JobResult } from '../../jobs/job.ts';
import { readLease } from '../../system/file-lease.ts';
import { digest, lstatOf, readJson, writeJson } from '../../system/files.ts';
import { keepTests, prepareRecording } from '../test-runners/index.ts';
import { recordCommand } from './command-records.ts';
import { differencesInAll } from './differences.ts';
import { mostInterruptions, runInWorktree } from './run-command.ts';
import { findOwnFiles } from './find-files.ts';
import {
  holding,
  isFor,
  isVacant,
  keepTrying,
  takeLease,
  watchedHolder,
  type WorktreeHolder,
  type WorktreeLease,
} from './leases.ts';
import { excerptOfJob } from './output-excerpt.ts';
import { prepare, requestOf } from './prepare.ts';
import { isIntact } from './setup.ts';
import { readState, type WorktreeState } from './state.ts';
import { resetFiles } from './tracked-files.ts';
import type { CheckCommand, CheckRequest, LeasedWorktree } from './types.ts';
import { leftoversAmong } from './untracked-files.ts';

/** A worktree that is prepared for a request. */
export interface PreparedWorktree extends LeasedWorktree {
  request: CheckRequest;
  state: WorktreeState;
  /** Of its prepare. */
  id: string;
  /** Whether its tracked files are known to be the commit's. */
  isClean: boolean;
}

export interface CheckOutcome {
  result: CheckResult;
  /** Set if it left files that a later command may need: the prepare of the worktree that has them. */
  leftFilesIn?: string;
}

/** How far one command has come. It is kept in the scope's folder, beside the command's jobs. */
interface Progress {
  jobs: number;
  reds: number;
  interruptions: number;
  /** The id of the prepared worktree in which the last job was started, until its outcome is known. */
  startedOn?: string;
  outcome?: CheckOutcome;
  tries?: number;
}

const MOST_FILES_NAMED = 20;

/** A call that is repeated after a crash finds its worktree as it left it, perhaps with a job running there. */
export async function prepareForChecks(
  worktree: LeasedWorktree,
  request: CheckRequest,
): Promise<PreparedWorktree> {
  const found = await readState(worktree);
  const resumes =
    found.prepared?.request === requestOf(request) &&
    ((await hasRunningJob(request.scope.folder)) || (await isIntact(worktree, found)));
  const state = resumes ? found : await prepare(worktree, request);
  return { ...worktree, request, state, id: state.prepared?.id ?? '', isClean: !resumes };
}

/** `started` means that the command has a job whose outcome has not been read yet. */
export async function recordedOutcome(
  request: CheckRequest,
  command: CheckCommand,
  position: number,
): Promise<CheckOutcome | 'started' | undefined> {
  const progress = await readJson<Progress>(`${stemOf(request, command, position)}.json`);
  if (progress?.startedOn) return 'started';
  // The missing program may have been installed since.
  const isStale =
    progress?.outcome?.result.verdict === 'cannot-start' && progress.tries !== request.scope.tries;
  return isStale ? undefined : progress?.outcome;
}

export async function runCheck(
  worktree: PreparedWorktree,
  command: CheckCommand,
  position: number,
): Promise<CheckOutcome> {
  const { request } = worktree;
  const stem = stemOf(request, command, position);
  const progress = (await readJson<Progress>(`${stem}.json`)) ?? { jobs: 0, reds: 0, interruptions: 0 };
  const save = (changes: Partial<Progress>): Promise<void> =>
    writeJson(`${stem}.json`, Object.assign(progress, changes));

  for (;;) {
    if (progress.startedOn !== worktree.id) {
      // Nobody can tell any more whether a job in another worktree changed tracked files.
      if (progress.startedOn) await endJobs(`${stem}-${progress.jobs}`);
      if (progress.reds > 0) await request.beforeRetry?.();
      if (!worktree.isClean) for (const checkout of worktree.state.checkouts) await resetFiles(checkout);
      await save({ jobs: progress.jobs + 1, startedOn: worktree.id, outcome: undefined });
    }
    const job = `${stem}-${progress.jobs}`;
    const recordEnd = await recordCommand(request.scope.folder, path.basename(job), {
      kind: command.input === undefined ? 'check' : 'hook',
      command: command.run,
      purpose: command.purpose,
      isRetry: progress.reds + progress.interruptions > 0,
    });
    const finished = await runJobOf(worktree, command, job);
    const { ending } = finished;
    worktree.isClean = false;

    if (ending.kind === 'lost' || ending.kind === 'ended' || ending.kind === 'unrecorded') {
      await recordEnd('cut short');
      await save({ startedOn: undefined, interruptions: progress.interruptions + 1 });
      if (ending.kind === 'lost' && progress.interruptions <= mostInterruptions(request.scope)) continue;
      throw new Error(`The check \`${command.run}\` gave no verdict. ${describeEnding(ending)}`);
    }
    if (wasKilled(ending) && progress.interruptions < FORGIVEN_KILLS) {
      await recordEnd('cut short');
      await save({ startedOn: undefined, interruptions: progress.interruptions + 1 });
      continue;
    }
    const outcome = await outcomeOf(worktree, command, job, finished);
    await recordEnd(outcome.result.verdict);
    if (outcome.result.verdict === 'red' && progress.reds < command.retries) {
      await save({ startedOn: undefined, reds: progress.reds + 1 });
      continue;
    }
    if (outcome.result.verdict === 'green' && progress.reds > 0) outcome.result.verdict = 'flaky';
    await save({ startedOn: undefined, outcome, tries: request.scope.tries });
    return outcome;
  }
}

async function runJobOf(
  worktree: PreparedWorktree,
  command: CheckCommand,
  folder: string,
): Promise<JobResult> {
  const { base, scope } = worktree.request;
  const { run, sandbox, input, timeout: timeoutMs } = command;
  // With `results`, a runner that Tidemill knows would report each test twice.
  const isRecorded = input === undefined && !command.results?.length;
  const recording = isRecorded ? await prepareRecording(folder, worktree.environment) : undefined;
  const work = (): Promise<JobResult> =>
    runInWorktree(worktree, { run, sandbox, input, timeoutMs, folder, base, recording }, scope);
  return command.exclusive ? holding(await exclusiveLease(worktree), scope.signal, work) : work();
}

function exclusiveLease({ folder, request }: PreparedWorktree): Promise<WorktreeLease> {
  const { lane, holder, scope } = request;
  return keepTrying(async () => {
    const lease = await readLease<WorktreeHolder>(path.join(folder, 'exclusive'));
    if (!isFor(lease, scope.folder) && !(await isVacant(lease))) return undefined;
    return takeLease(lease, watchedHolder(lane, holder, scope.folder));
  }, scope.signal);
}

async function outcomeOf(
  worktree: PreparedWorktree,
  command: CheckCommand,
  job: string,
  finished: JobResult,
): Promise<CheckOutcome> {
  const { state, request } = worktree;
  const { ending, durationMs } = finished;
  const { modified, untracked } = await differencesInAll(state.checkouts);
  worktree.isClean = modified.length === 0;
  const remarks = [
    ending.kind === 'exited' ? '' : describeEnding(ending),
    worktree.isClean ? '' : `It changed tracked files: ${modified.slice(0, MOST_FILES_NAMED).join(', ')}`,
  ];
  const leftFiles = (await leftoversAmong(worktree.path, untracked, state.made)).length > 0;
  const check = { job, root: worktree.path, results: command.results, untracked };
  const tests = command.input === undefined ? await keepTests(check) : {};
  const result: CheckResult = {
    command: command.run,
    verdict: verdictOf(ending, worktree.isClean),
    commit: request.commit,
    purpose: command.purpose,
    cached: false,
    durationMs,
    output: [await excerptOfJob(job, worktree.path), ...remarks].filter(Boolean).join('\n'),
    log: logFile(job, 'stdout'),
    artefacts: await keepArtefacts(worktree.path, command.artefacts, job),
    ...tests,
    ...(leftFiles && { leftFiles }),
  };
  return { result, leftFilesIn: leftFiles ? worktree.id : undefined };
}

function verdictOf(ending: JobEnding, isClean: boolean): CheckResult['verdict'] {
  if (ending.kind === 'timeout' || ending.kind === 'cannot-start') return ending.kind;
  if (!isClean) return 'dirty';
  if (ending.kind !== 'exited') return 'red';
  if (neverStarted(ending)) return 'cannot-start';
  return ending.code === 0 ? 'green' : 'red';
}

async function keepArtefacts(root: string, globs: string[], job: string): Promise<string[]> {
  const kept: string[] = [];
  for (const file of await findOwnFiles(root, globs)) {
    const [from, to] = [path.join(root, file), path.join(job, 'artefacts', file)];
    if (!lstatOf(from)?.isFile()) continue;
    await mkdir(path.dirname(to), { recursive: true });
    await copyFile(from, to);
    kept.push(to);
  }
  return kept;
}

function stemOf({ scope, commit }: CheckRequest, { run }: CheckCommand, position: number): string {
  return path.join(scope.folder, `check-${position + 1}-${digest(`${commit} ${run}`, 6)}`);
}
