import { copyFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { readSeat } from '../concurrency/seat.ts';
import type { CheckResult } from '../domain/evidence.ts';
import { digest, readJson, writeJson } from '../home/files.ts';
import { ownIdentity } from '../jobs/identity.ts';
import { endJobs } from '../jobs/index.ts';
import type { JobEnding, JobResult } from '../jobs/job.ts';
import { describeEnding, FORGIVEN_KILLS, neverStarted, wasKilled } from '../jobs/endings.ts';
import type { Outcome } from './check-cache.ts';
import { differencesInAll, resetFiles } from './checkout.ts';
import { mostInterruptions, runCommand } from './commands.ts';
import type { Context } from './context.ts';
import { excerptOfJob, logOf } from './excerpt.ts';
import { findFiles, statusOf } from './files.ts';
import { holding, isFor, isVacant, keepTrying, type Lease, takeSeat, type Seat } from './leases.ts';
import { leftoversAmong } from './leftovers.ts';
import { hasRunningJob } from './liveness.ts';
import type { Place } from './place.ts';
import { prepare, requestOf } from './prepare.ts';
import { isIntact } from './setup.ts';
import { readState, type State } from './state.ts';
import type { CheckCommand, CheckRequest } from './worktree.ts';

/** A worktree that is prepared for a request. */
export interface Bench {
  context: Context;
  place: Place;
  request: CheckRequest;
  state: State;
  /** Of its prepare. */
  id: string;
  /** Whether its tracked files are known to be the commit's. */
  isClean: boolean;
}

/** How far one command has come. It is kept in the scope's folder, beside the command's jobs. */
interface Progress {
  jobs: number;
  reds: number;
  interruptions: number;
  /** The bench on which the last job was started, until that job has been judged. */
  startedOn?: string;
  outcome?: Outcome;
  tries?: number;
}

const MOST_FILES_NAMED = 20;

/** A call that is repeated after a crash finds its worktree as it left it, perhaps with a job running there. */
export async function openBench(context: Context, place: Place, request: CheckRequest): Promise<Bench> {
  const found = await readState(place);
  const resumes =
    found.prepared?.request === requestOf(request) &&
    ((await hasRunningJob(request.scope.folder)) || (await isIntact(place, found)));
  const state = resumes ? found : await prepare(context, place, request);
  return { context, place, request, state, id: state.prepared?.id ?? '', isClean: !resumes };
}

/** `started` means that the command has a job which nobody has judged yet. */
export async function recordedOutcome(
  request: CheckRequest,
  command: CheckCommand,
  position: number,
): Promise<Outcome | 'started' | undefined> {
  const progress = await readJson<Progress>(`${stemOf(request, command, position)}.json`);
  if (progress?.startedOn) return 'started';
  // The missing program may have been installed since.
  const isStale =
    progress?.outcome?.result.verdict === 'cannot-start' && progress.tries !== request.scope.tries;
  return isStale ? undefined : progress?.outcome;
}

export async function runCheck(bench: Bench, command: CheckCommand, position: number): Promise<Outcome> {
  const { request } = bench;
  const stem = stemOf(request, command, position);
  const progress = (await readJson<Progress>(`${stem}.json`)) ?? { jobs: 0, reds: 0, interruptions: 0 };
  const save = (changes: Partial<Progress>): Promise<void> =>
    writeJson(`${stem}.json`, Object.assign(progress, changes));

  for (;;) {
    if (progress.startedOn !== bench.id) {
      // Nobody can tell any more whether a job on another bench changed tracked files.
      if (progress.startedOn) await endJobs(`${stem}-${progress.jobs}`);
      if (!bench.isClean) for (const checkout of bench.state.checkouts) await resetFiles(checkout);
      await save({ jobs: progress.jobs + 1, startedOn: bench.id, outcome: undefined });
    }
    const job = `${stem}-${progress.jobs}`;
    const finished = await runJobOf(bench, command, job);
    const { ending } = finished;
    bench.isClean = false;

    if (ending.kind === 'lost' || ending.kind === 'ended' || ending.kind === 'unrecorded') {
      await save({ startedOn: undefined, interruptions: progress.interruptions + 1 });
      if (ending.kind === 'lost' && progress.interruptions <= mostInterruptions(request.scope)) continue;
      throw new Error(`The check \`${command.run}\` gave no verdict. ${describeEnding(ending)}`);
    }
    if (wasKilled(ending) && progress.interruptions < FORGIVEN_KILLS) {
      await save({ startedOn: undefined, interruptions: progress.interruptions + 1 });
      continue;
    }
    const outcome = await judge(bench, command, job, finished);
    if (outcome.result.verdict === 'red' && progress.reds < command.retries) {
      await save({ startedOn: undefined, reds: progress.reds + 1 });
      continue;
    }
    if (outcome.result.verdict === 'green' && progress.reds > 0) outcome.result.verdict = 'flaky';
    await save({ startedOn: undefined, outcome, tries: request.scope.tries });
    return outcome;
  }
}

async function runJobOf(bench: Bench, command: CheckCommand, folder: string): Promise<JobResult> {
  const { context, place, request } = bench;
  const { run, input, timeout: timeoutMs } = command;
  const { signal } = request.scope;
  const work = (): Promise<JobResult> =>
    runCommand(context, place, { run, input, timeoutMs, folder, base: request.base }, signal);
  return command.exclusive ? holding(await exclusiveSeat(bench), signal, work) : work();
}

function exclusiveSeat({ context, request: { lane, holder, scope } }: Bench): Promise<Seat> {
  return keepTrying(async () => {
    const seat = await readSeat<Lease>(path.join(context.folder, 'exclusive'));
    if (!isFor(seat, scope.folder) && !(await isVacant(seat))) return undefined;
    return takeSeat(seat, { lane, holder, scope: scope.folder, watcher: ownIdentity() });
  }, scope.signal);
}

async function judge(
  bench: Bench,
  command: CheckCommand,
  job: string,
  finished: JobResult,
): Promise<Outcome> {
  const { place, state, request } = bench;
  const { ending, durationMs } = finished;
  const { modified, untracked } = await differencesInAll(state.checkouts);
  bench.isClean = modified.length === 0;
  const remarks = [
    ending.kind === 'exited' ? '' : describeEnding(ending),
    bench.isClean ? '' : `It changed tracked files: ${modified.slice(0, MOST_FILES_NAMED).join(', ')}`,
  ];
  const result: CheckResult = {
    command: command.run,
    verdict: verdictOf(ending, bench.isClean),
    commit: request.commit,
    purpose: command.purpose,
    cached: false,
    durationMs,
    output: [await excerptOfJob(job, place.path), ...remarks].filter(Boolean).join('\n'),
    log: logOf(job),
    artefacts: await keepArtefacts(place, command.artefacts, job),
  };
  const leftovers = await leftoversAmong(place.path, untracked, state.made);
  return { result, leftFilesIn: leftovers.length > 0 ? bench.id : undefined };
}

function verdictOf(ending: JobEnding, isClean: boolean): CheckResult['verdict'] {
  if (ending.kind === 'timeout' || ending.kind === 'cannot-start') return ending.kind;
  if (!isClean) return 'dirty';
  if (ending.kind !== 'exited') return 'red';
  if (neverStarted(ending)) return 'cannot-start';
  return ending.code === 0 ? 'green' : 'red';
}

async function keepArtefacts(place: Place, globs: string[], job: string): Promise<string[]> {
  const kept: string[] = [];
  for (const file of await findFiles(place.path, globs)) {
    const [from, to] = [path.join(place.path, file), path.join(job, 'artefacts', file)];
    if (!statusOf(from)?.isFile()) continue;
    await mkdir(path.dirname(to), { recursive: true });
    await copyFile(from, to);
    kept.push(to);
  }
  return kept;
}

function stemOf({ scope, commit }: CheckRequest, { run }: CheckCommand, position: number): string {
  return path.join(scope.folder, `check-${position + 1}-${digest(`${commit} ${run}`, 6)}`);
}
