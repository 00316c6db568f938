import { pathMatcher } from '../domain/path-patterns.ts';
import type { Settings } from '../domain/settings.ts';
import type { Story } from '../domain/story.ts';
import type { CheckCommand } from '../repository/worktrees/types.ts';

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
