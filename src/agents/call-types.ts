import type { AgentSession } from '../domain/agent-call.ts';
import type { ReplyShape } from '../domain/agent-reply.ts';
import type { CallEnding } from '../domain/call-result.ts';
import type { AgentSettings, Settings } from '../domain/settings.ts';
import type { Allowance, Usage } from '../domain/usage.ts';
import type { JobSettings } from '../jobs/build-job.ts';
import type { JobAccess } from '../jobs/sandbox/types.ts';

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
  /** Set if `prompt` has only what is new to the session. */
  wholePrompt?: string;
  cwd: string;
  /** The user's checkout, so that no search path leads the agent into it. */
  checkout: string;
  /** The worktree's `TIDEMILL_*` variables. */
  variables: Record<string, string>;
  /** The worktree's. The call adds what its agent needs. */
  access: JobAccess;
  /** The session to go on with. If the agent no longer has it, the call ends as `session-lost`. */
  session?: AgentSession;
  allowance: Allowance;
  /** Whether a person has agreed to go on into paid overage. */
  overageAllowed: boolean;
  /** Reads a file as the base has it, for the repository's deny rules. */
  readPinned: (path: string) => Promise<Buffer | undefined>;
  settings: JobSettings & Pick<Settings, 'prices' | 'timeouts'>;
}

export interface AgentResult {
  ending: CallEnding;
  /** Of this call alone. `calls` is 0 when the agent never started. */
  usage: Usage;
  /** Known as soon as the agent names it, so a call that was cut off has one too. */
  session?: AgentSession;
}
