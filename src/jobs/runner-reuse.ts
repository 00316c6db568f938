// A signal is meant for one job, and must never reach the next that its runner takes. So a runner goes on only if it
// removes a file from the job's folder after writing the result, and whoever wants to signal it removes that file first
// and then looks for the result. Either the runner finds the file gone, or the other finds the job over.
import { existsSync, unlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { ProcessIdentity } from '../system/process-identity.ts';
import { hasRecord } from './job-files.ts';
import type { Job } from './job.ts';

/** What a runner prints when it waits for another job. */
export const RUNNER_READY = 'ready\n';

/** A sandbox, a conversation handler and kept children leave something in a runner, which then ends with its job. */
export function allowReuse(job: Job, runner: ProcessIdentity): void {
  if (!job.sandbox && !job.attendant && !job.keepsChildren) writeFileSync(permitFile(job.folder, runner), '');
}

/** For the runner, once the result is written: whether it may take another job. */
export function takeReusePermit(folder: string, runner: ProcessIdentity): boolean {
  try {
    unlinkSync(permitFile(folder, runner));
    return true;
  } catch {
    return false;
  }
}

/** Whether the runner is still this job's. If so, it takes no other. */
export function reserveRunner(folder: string, runner: ProcessIdentity): boolean {
  takeReusePermit(folder, runner);
  return (!hasRecord(folder, 'exit') && existsSync(folder)) || hasRecord(folder, 'kept');
}

function permitFile(folder: string, { pid }: ProcessIdentity): string {
  return path.join(folder, `.reusable-${pid}`);
}
