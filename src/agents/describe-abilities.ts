import path from 'node:path';
import type { AgentSettings } from '../domain/settings.ts';
import { oneLine, shortHash } from '../domain/text.ts';
import type { Abilities } from './adapter.ts';
import { adapterOf, commandOf } from './adapters/index.ts';

export interface AgentDescription {
  label: string;
  /** Agents with the same provider share a limit. */
  provider: string;
  program: string | undefined;
  abilities: Abilities;
  /** What it cannot do, in words that follow its label. */
  gaps: string[];
}

export function describeAgent(agent: AgentSettings): AgentDescription {
  const adapter = adapterOf(agent);
  const [program] = commandOf(agent);
  const name = adapter.program ?? oneLine(path.basename(program ?? agent.use), 30);
  // Arguments tell commands apart, and may hold a secret.
  const identity = [agent.command, adapter.program ? [] : agent.args];
  return {
    label: agent.model ? `${name} (${agent.model})` : name,
    provider: agent.command ? `${name}-${shortHash(JSON.stringify(identity)).slice(0, 6)}` : name,
    program,
    abilities: adapter.abilities,
    gaps: gapsOf(adapter.abilities),
  };
}

/** The command with which a person goes on with one of the agent's sessions, in the folder that it was held in. */
export function reopeningCommand(
  agent: AgentSettings,
  session: string,
  wasConfined: boolean,
): string[] | undefined {
  const args = adapterOf(agent).reopen?.(session, wasConfined);
  return args && [...commandOf(agent), ...args];
}

function gapsOf({ enforcesReadOnly, resumes, reportsCost, capsCost }: Abilities): string[] {
  return [
    !enforcesReadOnly && 'cannot enforce read-only, so its edits in such roles are discarded',
    !resumes && 'cannot resume a session',
    reportsCost === false && 'does not report its cost',
    reportsCost === 'unknown' && 'may not report its cost',
    !capsCost && 'cannot cap the cost of one call',
  ].filter((gap) => gap !== false);
}
