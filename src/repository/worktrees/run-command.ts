import path from 'node:path';
import { describeEnding, FORGIVEN_KILLS, wasKilled } from '../../jobs/classify-ending.ts';
import { buildJob, runJob } from '../../jobs/index.ts';
import type { Job, JobAccess, JobEnding, JobResult } from '../../jobs/job.ts';
import type { TestRecording } from '../test-runners/index.ts';
import { variablesOf } from './locations.ts';
import { submodulesFolder } from './submodules.ts';
import type { JobScope, LeasedWorktree } from './types.ts';

export interface Command extends Pick<Job, 'folder' | 'timeoutMs' | 'input' | 'keepsChildren'> {
  run: string;
  base: string;
  reach?: JobAccess['reach'];
  recording?: TestRecording;
}

const INTERRUPTIONS_PER_TRY = 5;

export function runInWorktree(
  worktree: LeasedWorktree,
  { run, base, reach = [], recording = { env: {}, read: [], write: [] }, ...job }: Command,
  signal: AbortSignal,
): Promise<JobResult> {
  const { read, write } = accessTo(worktree);
  const built = buildJob(worktree.settings, {
    ...job,
    command: run,
    cwd: worktree.path,
    env: { ...worktree.environment, ...recording.env, ...variablesOf(worktree), TIDEMILL_BASE: base },
    access: { read: [...read, ...recording.read], write: [...write, ...recording.write], reach },
    mergeOutput: true,
  });
  return runJob(built, signal);
}

/** A worktree's `.git` borrows its objects from the clone, and from the stores of its submodules. */
export function accessTo(worktree: LeasedWorktree): JobAccess {
  const read = [path.join(worktree.repository.clone.gitDir, 'objects'), submodulesFolder(worktree.folder)];
  return { read, write: [worktree.path], reach: [] };
}

/** For set-up and teardown. A job lost to a reboot or to `down` is followed by another, in the next numbered folder. */
export async function runToTheEnd(
  worktree: LeasedWorktree,
  command: Omit<Command, 'timeoutMs'>,
  scope: JobScope,
): Promise<{ ending: JobEnding; job: string }> {
  const timed: Command = { ...command, timeoutMs: worktree.settings.timeouts.setup, reach: ['registries'] };
  for (let number = 1; ; number++) {
    const job = path.join(command.folder, String(number));
    const { ending } = await runInWorktree(worktree, { ...timed, folder: job }, scope.signal);
    if (ending.kind === 'ended' || (ending.kind === 'lost' && number > mostInterruptions(scope)))
      throw new Error(`\`${command.run}\` did not finish. ${describeEnding(ending)}`);
    const isCutShort = ending.kind === 'lost' || (wasKilled(ending) && number <= FORGIVEN_KILLS);
    if (!isCutShort) return { ending, job };
  }
}

export function mostInterruptions({ tries }: JobScope): number {
  return INTERRUPTIONS_PER_TRY * (tries + 1);
}
