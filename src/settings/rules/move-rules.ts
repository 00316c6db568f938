import path from 'node:path';
import type { Rules } from '../../domain/rules.ts';
import type { Settings } from '../../domain/settings.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';

/**
 * The rules as they read in another checkout of the home repository. An agent that is a script of the repository is
 * named by its path, and `chooseScript` may keep the pinned one.
 */
export function moveRules(
  rules: Rules,
  root: string,
  chooseScript: (moved: string, pinned: string) => string = (moved) => moved,
): Rules {
  const home = rules.repositories[HOME_REPOSITORY];
  if (!home) throw new Error('The rules have no repository');
  const isInside = (file: string): boolean => file.startsWith(`${home.root}${path.sep}`);
  const moved = (file: string): string => path.resolve(root, path.relative(home.root, file));
  const script = (word: string): string => (isInside(word) ? chooseScript(moved(word), word) : word);
  const settings = JSON.parse(JSON.stringify(home.settings), (key, value: unknown) =>
    key === 'command' && Array.isArray(value) ? value.map(script) : value,
  ) as Settings;
  const sources = Object.entries(rules.sources).map(
    ([file, hash]) => [isInside(file) ? moved(file) : file, hash] as const,
  );
  return {
    ...rules,
    settings,
    repositories: { ...rules.repositories, [HOME_REPOSITORY]: { ...home, root, settings } },
    sources: Object.fromEntries(sources),
  };
}
