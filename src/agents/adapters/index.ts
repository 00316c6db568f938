import { Refusal } from '../../domain/refusal.ts';
import type { AgentSettings } from '../../domain/settings.ts';
import type { Adapter } from '../adapter.ts';
import { AGENT_NAMES, type AgentName } from '../adapter-names.ts';
import { acp } from './acp.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandAdapter } from './command.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

const ADAPTERS: Record<AgentName, Adapter> = {
  claude,
  codex,
  gemini,
  opencode,
  pi,
  acp,
  command: commandAdapter,
};

/** Globs of the settings, hooks and instructions that agent CLIs load from a worktree. */
export const AGENT_CONFIG_FILES = fromAll((adapter) => adapter.configFiles);

/** Globs of the files that agent CLIs leave behind in a worktree. */
export const AGENT_TOOL_FILES = fromAll((adapter) => adapter.toolFiles);

export function adapterOf({ use }: AgentSettings): Adapter {
  const name = AGENT_NAMES.find((known) => known === use);
  if (name) return ADAPTERS[name];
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
  return [...new Set(Object.values(ADAPTERS).flatMap((adapter) => globsOf(adapter) ?? []))];
}
