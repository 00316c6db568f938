import { type CheckResult, ranNoTest, type Rejection } from '../domain/evidence.ts';
import { pathMatcher } from '../domain/path-patterns.ts';
import type { Settings } from '../domain/settings.ts';
import type { Story } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import type { CheckCommand } from '../repository/worktrees/types.ts';
import type { CommandFailure } from './blame.ts';
import { outputBlock } from './rejections.ts';

/** The settings' checks that these paths call for, and then the stories' own, each command once. */
export function checksFor(settings: Settings, changedPaths: string[], stories: Story[]): CheckCommand[] {
  const configured = settings.checks.flatMap<CheckCommand>(({ paths, ...check }) =>
    paths.length === 0 || changedPaths.some(pathMatcher(paths)) ? [check] : [],
  );
  const own = stories.flatMap(({ id, criteria }) =>
    criteria.flatMap(({ check }, index) =>
      check ? [storyCommand(settings, check, `criterion ${index + 1} of ${id}`)] : [],
    ),
  );
  const all = [...configured, ...own];
  return all
    .filter(({ run }, index) => all.findIndex((check) => check.run === run) === index)
    .map((check) => (own.some(({ run }) => run === check.run) ? { ...check, needsTests: true } : check));
}

/** A command from the backlog. It takes its turn like the settings' checks, whose resources it may share. */
export function storyCommand(settings: Settings, run: string, purpose: string): CheckCommand {
  const exclusive = settings.checks.some((check) => check.exclusive);
  const usual = { timeout: settings.timeouts.check, retries: 1, exclusive, artefacts: [] };
  // The story that fixes a wave check has that check as its own, and it is no faster there.
  const { timeout, retries, artefacts, ...alike } =
    settings.waveChecks.find((check) => check.run === run) ?? usual;
  return {
    run,
    purpose,
    timeout,
    retries,
    artefacts,
    exclusive: exclusive || alike.exclusive,
    // Only the settings can let a command out of the sandbox.
    sandbox: [...settings.checks, ...settings.waveChecks].find((check) => check.run === run)?.sandbox,
    needsTests: true,
  };
}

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
