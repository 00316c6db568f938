import type { AgentSettings } from '../domain/settings.ts';
import { baseEnvironment } from '../jobs/environment.ts';
import { adapterOf } from './adapters/index.ts';

const KEY_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH|HEADERS|CONFIG_CONTENT/i;

/** A small base, the vendor's variables and those that the user named. */
export function agentEnvironment(agent: AgentSettings, checkout: string): Record<string, string> {
  return { ...baseEnvironment({ checkout }), ...grantedTo(agent, process.env) };
}

/** The agents' credentials, which set-up, checks and hooks must not see. */
export function agentKeyNames(agents: AgentSettings[], env: NodeJS.ProcessEnv): string[] {
  const granted = agents.flatMap((agent) => Object.keys(grantedTo(agent, env)));
  return [...new Set(granted)].filter((name) => KEY_NAME.test(name));
}

export function grantedTo(agent: AgentSettings, env: NodeJS.ProcessEnv): Record<string, string> {
  const patterns = [...(adapterOf(agent).variables?.(env) ?? []), ...agent.env];
  const granted: Record<string, string> = {};
  for (const [name, value] of Object.entries(env))
    if (value !== undefined && patterns.some((pattern) => matches(name, pattern))) granted[name] = value;
  return granted;
}

function matches(name: string, pattern: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}
