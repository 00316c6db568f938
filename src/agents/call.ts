import type { AgentFault, Reply, ReplyShape } from '../domain/reply.ts';
import type { AgentSettings, Settings } from '../domain/settings.ts';
import type { Allowance, Usage } from '../domain/usage.ts';

/** One call to an agent. Made again with the same folder, it attaches to the first. */
export interface AgentCall {
  folder: string;
  agent: AgentSettings;
  /** A role, or the name of a custom stage. */
  role: string;
  shape: ReplyShape;
  writes: boolean;
  attempt: number;
  /** For a review or a decomposition, the wave stands in as the story. */
  story: { id: string; title: string; body: string; criteria: { text: string }[] };
  prompt: string;
  cwd: string;
  /** The user's checkout, so that no search path leads the agent into it. */
  checkout: string;
  /** The worktree's `TIDEMILL_*` variables. */
  variables: Record<string, string>;
  /** The session to go on with. If the agent no longer has it, the call ends as `session-lost`. */
  session?: Session;
  allowance: Allowance;
  /** Whether a person has agreed to go on into paid overage. */
  overageAllowed: boolean;
  /** Reads a file as the base has it, for the repository's deny rules. */
  readPinned: (path: string) => Promise<Buffer | undefined>;
  settings: Pick<Settings, 'prices' | 'timeouts' | 'limits'>;
}

export interface Session {
  id: string;
  /** What the CLI had counted when the last call ended, since some count from the session's start. */
  total: Usage;
}

export interface AgentResult {
  ending: AgentEnding;
  /** Of this call alone. `calls` is 0 when the agent never started. */
  usage: Usage;
  /** Known as soon as the agent names it, so a call that was cut off has one too. */
  session?: Session;
}

/** All text in it is masked. */
export type AgentEnding =
  | { kind: 'replied'; reply: Reply }
  /** It finished, with a missing or invalid reply. */
  | { kind: 'no-verdict'; why: string }
  /** The agent's own failure: a non-zero exit, its turn limit, a refusal. */
  | { kind: 'failed'; why: string }
  | { kind: 'timeout' }
  | { kind: 'fault'; fault: AgentFault }
  | { kind: 'overflow' }
  | { kind: 'session-lost' }
  /** It used up its allowance. */
  | { kind: 'capped' }
  /** Ended by Tidemill, killed from outside, or lost to a reboot. */
  | { kind: 'interrupted' };

/** A line of `progress.jsonl` in the call's folder, for `logs` and the live view. */
export interface Progress {
  at: number;
  kind: 'text' | 'tool' | 'notice';
  text: string;
}
