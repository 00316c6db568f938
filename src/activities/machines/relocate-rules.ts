import { existsSync } from 'node:fs';
import type { Rules } from '../../domain/rules.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { agentsOf } from '../../settings/index.ts';
import { startFault } from '../../settings/rules/agents.ts';
import { moveRules } from '../../settings/rules/move-rules.ts';

/** The pinned rules as they read in another machine's checkout. Throws if an agent could not start there. */
export function relocateRules(pinned: Rules, root: string): Rules {
  const rules = moveRules(pinned, root, findScript);
  const fault = agentsOf(rules.settings).map(startFault).find(Boolean);
  if (fault) throw new Error(fault.cause);
  const home = Object.entries(rules.repositories).filter(([name]) => name === HOME_REPOSITORY);
  return { ...rules, repositories: Object.fromEntries(home) };
}

function findScript(moved: string, pinned: string): string {
  const found = [moved, pinned].find((file) => existsSync(file));
  if (!found) throw new Error(`The agent's ${moved} does not exist.`);
  return found;
}
