import path from 'node:path';
import type { SettingsCommand } from '../../domain/settings.ts';
import { describeEnding, FORGIVEN_KILLS, wasKilled } from '../../jobs/classify-ending.ts';
import { buildJob, runJob } from '../../jobs/index.ts';
import type { Job, JobEnding, JobResult } from '../../jobs/job.ts';
import type { TestRecording } from '../test-runners/index.ts';
import { accessTo } from './access.ts';
import { variablesOf } from './locations.ts';
import type { JobScope, LeasedWorktree } from './types.ts';

export interface Command
  extends SettingsCommand, Pick<Job, 'folder' | 'timeoutMs' | 'input' | 'keepsChildren'> {
  base: string;
  registries?: boolean;
  recording?: TestRecording;
}

const INTERRUPTIONS_PER_TRY = 5;

export async function runInWorktree(
  worktree: LeasedWorktree,
  { run, sandbox, base, registries, recording = { env: {}, read: [], write: [] }, ...job }: Command,
  scope: JobScope,
): Promise<JobResult> {
  const usual = await accessTo(worktree, path.dirname(scope.folder));
  const read = [...usual.read, ...recording.read];
  const built = buildJob(worktree.settings, {
    ...job,
    command: run,
    cwd: worktree.path,
    env: { ...worktree.environment, ...recording.env, ...variablesOf(worktree), TIDEMILL_BASE: base },
    access: sandbox === false ? 'unlimited' : { ...usual, read, results: recording.write, registries },
    mergeOutput: true,
  });
  return runJob(built, scope.signal);
}

/** For set-up and teardown. A job lost to a reboot or to `down` is followed by another, in the next numbered folder. */
export async function runToTheEnd(
  worktree: LeasedWorktree,
  command: Omit<Command, 'timeoutMs'>,
  scope: JobScope,
): Promise<{ ending: JobEnding; job: string }> {
  const timed: Command = { ...command, timeoutMs: worktree.settings.timeouts.setup, registries: true };
  for (let number = 1; ; number++) {
    const job = path.join(command.folder, String(number));
    const { ending } = await runInWorktree(worktree, { ...timed, folder: job }, scope);
    if (ending.kind === 'ended' || (ending.kind === 'lost' && number > mostInterruptions(scope)))
      throw new Error(`\`${command.run}\` did not finish. ${describeEnding(ending)}`);
    const isCutShort = ending.kind === 'lost' || (wasKilled(ending) && number <= FORGIVEN_KILLS);
    if (!isCutShort) return { ending, job };
  }
}

export function mostInterruptions({ tries }: JobScope): number {
  return INTERRUPTIONS_PER_TRY * (tries + 1);
}
