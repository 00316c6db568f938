import { Refusal } from '../../domain/refusal.ts';
import type { AgentSettings } from '../../domain/settings.ts';
import type { Adapter } from '../adapter.ts';
import { acp } from './acp.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { command } from './command.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

const ADAPTERS = new Map(Object.entries({ claude, codex, gemini, opencode, pi, acp, command }));

export const AGENT_NAMES = [...ADAPTERS.keys()];

/** Globs of the settings, hooks and instructions that agent CLIs load from a worktree. */
export const AGENT_CONFIG_FILES = fromAll((adapter) => adapter.configFiles);

/** Globs of the droppings that agent CLIs leave in a worktree. */
export const AGENT_TOOL_FILES = fromAll((adapter) => adapter.toolFiles);

export function adapterOf({ use }: AgentSettings): Adapter {
  const adapter = ADAPTERS.get(use);
  if (adapter) return adapter;
  throw new Refusal({
    cause: `There is no agent "${use}".`,
    remedy: `Use one of ${AGENT_NAMES.join(', ')}.`,
  });
}

/** The program and its first arguments. */
export function commandOf(agent: AgentSettings): string[] {
  const { program } = adapterOf(agent);
  return agent.command ?? (program ? [program] : []);
}

function fromAll(globsOf: (adapter: Adapter) => string[] | undefined): string[] {
  return [...new Set([...ADAPTERS.values()].flatMap((adapter) => globsOf(adapter) ?? []))];
}
