import path from 'node:path';
import { runJob } from '../jobs/index.ts';
import type { Job, JobEnding, JobResult } from '../jobs/job.ts';
import { describeEnding, FORGIVEN_KILLS, wasKilled } from '../jobs/endings.ts';
import type { Context } from './context.ts';
import { variablesOf, type Place } from './place.ts';
import type { JobScope } from './worktree.ts';

export interface Command extends Pick<Job, 'folder' | 'timeoutMs' | 'input' | 'keepsChildren'> {
  run: string;
  base: string;
}

const INTERRUPTIONS_PER_TRY = 5;

export function runCommand(
  { home, environment, secrets, settings }: Context,
  place: Place,
  { run, base, ...job }: Command,
  signal: AbortSignal,
): Promise<JobResult> {
  const env = { ...environment, ...variablesOf(home, place), TIDEMILL_BASE: base, PWD: place.path };
  const { logBytes } = settings.limits;
  const argv = ['sh', '-c', run];
  return runJob({ ...job, argv, cwd: place.path, env, secrets, logBytes, mergeOutput: true }, signal);
}

/** For set-up and teardown. A job lost to a reboot or to `down` is followed by another, in the next numbered folder. */
export async function runToTheEnd(
  context: Context,
  place: Place,
  command: Omit<Command, 'timeoutMs'>,
  scope: JobScope,
): Promise<{ ending: JobEnding; job: string }> {
  const timeoutMs = context.settings.timeouts.setup;
  for (let number = 1; ; number++) {
    const job = path.join(command.folder, String(number));
    const { ending } = await runCommand(context, place, { ...command, folder: job, timeoutMs }, scope.signal);
    if (ending.kind === 'ended' || (ending.kind === 'lost' && number > mostInterruptions(scope)))
      throw new Error(`\`${command.run}\` did not finish. ${describeEnding(ending)}`);
    const isCutShort = ending.kind === 'lost' || (wasKilled(ending) && number <= FORGIVEN_KILLS);
    if (!isCutShort) return { ending, job };
  }
}

export function mostInterruptions({ tries }: JobScope): number {
  return INTERRUPTIONS_PER_TRY * (tries + 1);
}
