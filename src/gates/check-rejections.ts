// What an agent is told about a check or a set-up that has failed.
import { type CheckResult, ranNoTest, type Rejection } from '../domain/evidence.ts';
import { oneLine } from '../domain/text.ts';
import type { CommandFailure } from './check-runner.ts';
import { outputBlock } from './rejections.ts';

const FAILED = {
  what: 'failed',
  remedy:
    'Fix the code so that it passes, without weakening the check or its tests. ' +
    'It runs in a clean checkout, which has none of your ignored files.',
};

const NO_TESTS = {
  what: 'ran no test',
  remedy:
    'Make sure that the code builds and loads, and that there is a test with the name and place that it asks for.',
};

const FAILURES: Partial<Record<CheckResult['verdict'], typeof FAILED>> = {
  timeout: {
    what: 'ran out of time',
    remedy: 'Look for an endless loop, a wait for input, or a server or timer that is never closed.',
  },
  'cannot-start': {
    what: 'could not start',
    remedy: 'Make sure that what it runs exists, is executable and is declared as a dependency.',
  },
  dirty: {
    what: 'changed tracked files, so it proves nothing',
    remedy: 'Run it yourself and keep what it writes, so that another run changes nothing.',
  },
};

/** Why a check that did not pass rejects the work. */
export function rejectionOf(result: CheckResult): Rejection {
  const { command, verdict, purpose, output } = result;
  const { what, remedy } = FAILURES[verdict] ?? (ranNoTest(result) ? NO_TESTS : FAILED);
  const summary = `\`${oneLine(command, 120)}\`${purpose ? ` (${purpose})` : ''} ${what}`;
  return { kind: 'check', summary, detail: `${summary}. ${remedy}\n\n${outputBlock(output)}` };
}

export function rejectionOfFailure(failure: CommandFailure): Rejection {
  if (failure.during === 'check') return rejectionOf(failure);
  const summary = `\`${oneLine(failure.command, 120)}\` (set-up) failed`;
  const remedy =
    'Set-up fails with the change, and works without it. Make it work in a clean checkout, and keep each lockfile in step with its manifest.';
  return { kind: 'setup', summary, detail: `${summary}. ${remedy}\n\n${outputBlock(failure.output)}` };
}
