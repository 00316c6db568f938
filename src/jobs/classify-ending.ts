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

/** Also where a shell, or a script's interpreter, could not find or execute the program. */
export function neverStarted(ending: JobEnding): boolean {
  return ending.kind === 'cannot-start' || (ending.kind === 'exited' && [126, 127].includes(ending.code));
}

export function succeeded(ending: JobEnding): boolean {
  return ending.kind === 'exited' && ending.code === 0;
}

export function describeEnding(ending: JobEnding): string {
  switch (ending.kind) {
    case 'exited':
      return `It exited with code ${ending.code}.`;
    case 'signalled':
      return `It was killed by ${ending.signal}.`;
    case 'timeout':
      return 'It reached its time limit.';
    case 'cannot-start':
      return `It could not start: ${ending.message}`;
    case 'unrecorded':
      return `Its output could not be recorded: ${ending.message}`;
    case 'ended':
      return 'It was stopped.';
    case 'lost':
      return 'It was interrupted again and again.';
  }
}
