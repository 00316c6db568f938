import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../domain/text.ts';
import { listFolder, removeFolder, writeJson } from '../system/files.ts';
import { unlessAborted } from '../system/mutex.ts';
import { pollUntil } from '../system/poll.ts';
import { identify, isAlive } from '../system/process-identity.ts';
import { recoverJob } from './end-jobs.ts';
import {
  CLOSED,
  hasRecord,
  interruption,
  isClosed,
  readIdentity,
  readResult,
  RECORD,
  recordFile,
} from './job-files.ts';
import type { Job, JobEnding, JobResult } from './job.ts';
import { dismissRunner, keepRunner, takeRunner } from './runner-pool.ts';
import { allowReuse, RUNNER_READY } from './runner-reuse.ts';

/** What became of a runner. Unless it was `killed` or `failed`, the folder has been claimed. */
type RunnerStart = { kind: 'done' | 'killed' } | { kind: 'failed'; ending: JobEnding };

const MAX_LAUNCHES = 3;

/**
 * Starts the job, attaches to it or reads its result. An abort only stops the watching. It throws if the sandbox did
 * not start, which is the machine's fault and no result.
 */
export async function runJob(job: Job, signal: AbortSignal): Promise<JobResult> {
  const result = await resultOf(job, signal);
  if (!result.isSandboxFault || result.ending.kind !== 'cannot-start') return result;
  if (isClosed(path.resolve(job.folder))) return unstarted({ kind: 'ended' });
  // The command has not run, so it may still.
  await forget(job.folder);
  throw new Error(`The sandbox did not start: ${result.ending.message}`);
}

/** The result goes first, or a crash could leave it for the next runner's. `endJobs` may close the folder meanwhile. */
async function forget(folder: string): Promise<void> {
  for (const name of [RECORD.exit, ...(await listFolder(folder))])
    if (name !== CLOSED) await removeFolder(path.join(folder, name));
}

async function resultOf(job: Job, signal: AbortSignal): Promise<JobResult> {
  const folder = path.resolve(job.folder);
  for (let launches = 0; !hasRecord(folder, 'claim'); launches++) {
    signal.throwIfAborted();
    if (isClosed(folder) || launches === MAX_LAUNCHES) return unstarted(interruption(folder));
    const launching = launchRunner({ ...job, folder, cwd: path.resolve(job.cwd) }, signal);
    const launch = await launching.catch((error: unknown): RunnerStart => {
      signal.throwIfAborted();
      return { kind: 'failed', ending: { kind: 'unrecorded', message: messageOf(error) } };
    });
    if (launch.kind === 'failed' && !hasRecord(folder, 'claim')) return unstarted(launch.ending);
    // With no launch record the folder was deleted, and the command may have run.
    if (launch.kind === 'done' || !hasRecord(folder, 'launch')) break;
  }
  return attach(folder, signal);
}

/** Polls, since it has to wait only after a worker has died. */
async function attach(folder: string, signal: AbortSignal): Promise<JobResult> {
  const runner = await readIdentity(folder, 'claim');
  const look = async (): Promise<JobResult | undefined> =>
    (await readResult(folder)) ?? (runner && isAlive(runner) ? undefined : recoverJob(folder, runner));
  return pollUntil(look, { everyMs: 100, signal });
}

function unstarted(ending: JobEnding): JobResult {
  return { ending, durationMs: 0 };
}

/** Gives the job to a runner, and waits until that has a result or is gone. */
async function launchRunner(job: Job, signal: AbortSignal): Promise<RunnerStart> {
  mkdirSync(job.folder, { recursive: true });
  const runner = await takeRunner();
  let printed = '';
  const finished = new Promise<RunnerStart>((resolve) => {
    runner.stdout.removeAllListeners('data').on('data', (text: string) => {
      printed += text;
      if (printed === RUNNER_READY || hasRecord(job.folder, 'exit')) resolve({ kind: 'done' });
    });
    runner.removeAllListeners('close').on('close', (code, killedBy) => {
      // SIGTERM comes from `interruptJobs`, which a second runner would undo.
      if (killedBy === 'SIGTERM') resolve({ kind: 'failed', ending: interruption(job.folder) });
      else resolve(outcomeOf(code, printed));
    });
  });
  try {
    const identity = identify(runner.pid);
    if (identity) allowReuse(job, identity);
    // So that `interruptJobs` also finds a runner that has not got as far as its claim.
    await writeJson(recordFile(job.folder, 'launch'), identity ?? null);
    signal.throwIfAborted();
    // Infinity would become null.
    const timeoutMs = Math.min(job.timeoutMs, Number.MAX_SAFE_INTEGER);
    runner.stdin.write(`${JSON.stringify({ ...job, timeoutMs })}\n`);
    return await unlessAborted(finished, signal);
  } finally {
    if (printed === RUNNER_READY) keepRunner(runner);
    else dismissRunner(runner);
  }
}

function outcomeOf(code: number | null, errorText: string): RunnerStart {
  if (code === null) return { kind: 'killed' };
  if (code === 0) return { kind: 'done' };
  const ending: JobEnding = errorText
    ? { kind: 'unrecorded', message: errorText.trim() }
    : { kind: 'cannot-start', message: `The job's runner exited with code ${code}.` };
  return { kind: 'failed', ending };
}
