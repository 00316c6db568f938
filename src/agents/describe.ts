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
  };
}
