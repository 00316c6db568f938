import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Rules } from '../../domain/rules.ts';
import type { Settings } from '../../domain/settings.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { agentsOf } from '../../settings/index.ts';
import { startFault } from '../../settings/rules/agents.ts';

/** The pinned rules as they read in another machine's checkout. Throws if an agent could not start there. */
export function relocateRules(rules: Rules, root: string): Rules {
  const home = rules.repositories[HOME_REPOSITORY];
  if (!home) throw new Error('The rules have no repository');
  const moved = (file: string): string => path.resolve(root, path.relative(home.root, file));

  /** An agent that is a script of the repository is named by its path in the run's checkout. */
  function findScript(word: string): string {
    if (!word.startsWith(`${home?.root}${path.sep}`)) return word;
    const found = [moved(word), word].find((file) => existsSync(file));
    if (!found) throw new Error(`The agent's ${moved(word)} does not exist.`);
    return found;
  }
  const settings = JSON.parse(JSON.stringify(home.settings), (key, value: unknown) =>
    key === 'command' && Array.isArray(value) ? value.map(findScript) : value,
  ) as Settings;
  const fault = agentsOf(settings).map(startFault).find(Boolean);
  if (fault) throw new Error(fault.cause);

  const sources = Object.entries(rules.sources).map(([file, hash]) => [moved(file), hash] as const);
  return {
    ...rules,
    settings,
    repositories: { [HOME_REPOSITORY]: { ...home, root, settings } },
    sources: Object.fromEntries(sources),
  };
}
