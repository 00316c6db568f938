import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from './identity.ts';
import type { Job, JobEnding, JobResult } from './job.ts';
import { launchRunner } from './launch.ts';
import { hasRecord, interruption, isClosed, readIdentity, readResult } from './records.ts';
import { settle } from './settle.ts';

const MAX_LAUNCHES = 3;
const POLL_MS = 100;

/** Starts the job, attaches to it or reads its result. An abort only stops the watching. */
export async function runJob(job: Job, signal: AbortSignal): Promise<JobResult> {
  const folder = path.resolve(job.folder);
  for (let launches = 0; !hasRecord(folder, 'claim'); launches++) {
    signal.throwIfAborted();
    if (isClosed(folder) || launches === MAX_LAUNCHES) return unstarted(interruption(folder));
    const launch = await launchRunner({ ...job, folder, cwd: path.resolve(job.cwd) }, signal);
    if (launch.kind === 'failed' && !hasRecord(folder, 'claim')) return unstarted(launch.ending);
    // With no launch record the folder was deleted, and the command may have run.
    if (launch.kind === 'done' || !hasRecord(folder, 'launch')) break;
  }
  return attach(folder, signal);
}

/** Polls, since it has to wait only after a worker has died. */
async function attach(folder: string, signal: AbortSignal): Promise<JobResult> {
  const runner = await readIdentity(folder, 'claim');
  for (;;) {
    const result = await readResult(folder);
    if (result) return result;
    if (!runner || !isAlive(runner)) return settle(folder, runner);
    signal.throwIfAborted();
    await sleep(POLL_MS);
  }
}

function unstarted(ending: JobEnding): JobResult {
  return { ending, durationMs: 0 };
}
