// Every job is built here, so that whatever holds for all of them is said once.
import type { CommandSettings } from '../domain/sandbox.ts';
import type { Limits, Settings } from '../domain/settings.ts';
import type { Job } from './job.ts';
import { planSandbox } from './sandbox/plan.ts';
import type { JobAccess } from './sandbox/types.ts';
import { secretsIn, withoutTokens } from './secrets.ts';

export interface JobSettings extends CommandSettings, Pick<Settings, 'sandbox' | 'serviceTokens'> {
  limits: Pick<Limits, 'logBytes'>;
}

export interface JobRequest extends Omit<Job, 'argv' | 'secrets' | 'logBytes' | 'sandbox'> {
  /** A shell command, or a program with its arguments. */
  command: string | string[];
  /** A notifier has no limits, and nor has a command that says `sandbox: false`. */
  access: JobAccess | 'unlimited';
}

export function buildJob(settings: JobSettings, { command, access, ...asked }: JobRequest): Job {
  const { limits, sandbox, serviceTokens } = settings;
  const job = { ...asked, env: withoutTokens(asked.env, serviceTokens) };
  const argv = typeof command === 'string' ? ['sh', '-c', command] : command;
  return {
    ...job,
    argv,
    // Shells and some CLIs trust PWD over their real working folder.
    env: { ...job.env, PWD: job.cwd },
    logBytes: limits.logBytes,
    secrets: secretsIn(process.env),
    ...(sandbox &&
      access !== 'unlimited' && { sandbox: planSandbox({ ...settings, sandbox }, { ...job, argv }, access) }),
  };
}
