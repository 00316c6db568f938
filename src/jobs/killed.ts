import type { JobEnding } from './job.ts';

const OUTSIDE_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGKILL', 'SIGTERM'];
/** The same signals, as a program that catches them or a shell around it reports them. */
export const OUTSIDE_SIGNAL_CODES = [129, 130, 137, 143];

/** A command that is killed every time, say for using all memory, fails in the end. */
export const FORGIVEN_KILLS = 2;

/** Whether a person or the system ended the command, as a shutdown does. That is no verdict on its work. */
export function wasKilled(ending: JobEnding): boolean {
  if (ending.kind === 'signalled') return OUTSIDE_SIGNALS.includes(ending.signal);
  return ending.kind === 'exited' && OUTSIDE_SIGNAL_CODES.includes(ending.code);
}
