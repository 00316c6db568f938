// Every job is built here, so that whatever holds for all of them is said once.
import type { Settings } from '../domain/settings.ts';
import type { Job } from './job.ts';
import { secretsIn } from './secrets.ts';

export interface JobRequest extends Omit<Job, 'argv' | 'secrets' | 'logBytes'> {
  /** A shell command, or a program with its arguments. */
  command: string | string[];
}

export function buildJob({ limits }: Pick<Settings, 'limits'>, { command, env, ...job }: JobRequest): Job {
  return {
    ...job,
    argv: typeof command === 'string' ? ['sh', '-c', command] : command,
    // Shells and some CLIs trust PWD over their real working folder.
    env: { ...env, PWD: job.cwd },
    logBytes: limits.logBytes,
    secrets: secretsIn(process.env),
  };
}
