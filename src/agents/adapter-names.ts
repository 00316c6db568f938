// Kept apart from the adapters, so that `tidemill backlog` reads tidemill.yaml without loading them.
export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode', 'pi', 'acp', 'command'] as const;

export type AgentName = (typeof AGENT_NAMES)[number];
