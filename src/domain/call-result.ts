// How an agent call ended. This one type goes from the adapter to the workflow: each layer turns the kinds that it
// deals with into later ones, and passes the rest on. The kinds are stored, and `after-agent` hooks are told them.
import type { WorkSnapshot } from './agent-call.ts';
import type { AgentFault, Reply } from './agent-reply.ts';
import type { AnswerOptions } from './answer-options.ts';
import type { RejectionSummary } from './repair-policy.ts';
import type { Usage } from './usage.ts';
import type { EvidenceFile } from './workflow-messages.ts';

export type CallEnding<Kind extends Ending['kind'] = AgentKind> = Extract<Ending, { kind: Kind }>;

type Ending =
  // An adapter gives these. All text in them is masked.
  /** Not validated yet. `runAgent` makes it `replied` or `no-verdict`. */
  | { kind: 'answered'; answer: unknown }
  | { kind: 'replied'; reply: Reply }
  /** The agent's own failure: a non-zero exit, its turn limit, or a request that is `refused` for what it holds. */
  | { kind: 'failed'; why: string; refused?: boolean }
  | { kind: 'timeout' }
  | { kind: 'overflow' }
  | { kind: 'session-lost' }
  // An adapter gives these too, and they reach the workflow as they are.
  /** It finished, with a missing or invalid reply. */
  | { kind: 'no-verdict'; why: string }
  | { kind: 'fault'; fault: AgentFault }
  /** It used up its allowance. */
  | { kind: 'capped' }
  /** Ended by Tidemill, killed from outside, or lost to a reboot. */
  | { kind: 'interrupted' }
  // The activity makes these, since long text must stay on disk and out of the history.
  | ({ kind: 'ok' } & ReplySummary)
  | ({ kind: 'rejected' } & ReplySummary)
  | ({ kind: 'question'; from: 'agent' | 'hook'; question: string; text: EvidenceFile } & AnswerOptions)
  /** The work goes back for repair, or a hook has blocked the call. */
  | { kind: 'setback'; setback: RejectionSummary }
  /** Some of what a writer left is not part of its work. It gets one more call, with `note`, to put that right. */
  | { kind: 'omissions'; note: string }
  /** Files that the approved plan names have changed, so no agent was called. */
  | { kind: 'stale-plan' }
  /** For `overflow` and `session-lost`. */
  | { kind: 'session-spent' };

/** The kinds that a workflow never sees. */
type BeforeWorkflow = 'answered' | 'replied' | 'failed' | 'timeout' | 'overflow' | 'session-lost';
/** The kinds that an adapter can give. */
type AgentKind = BeforeWorkflow | 'no-verdict' | 'fault' | 'capped' | 'interrupted';

export type WorkflowKind = Exclude<Ending['kind'], BeforeWorkflow>;

interface ReplySummary extends Pick<Reply, 'paths' | 'changesTests' | 'actions'> {
  summary: string;
  text: EvidenceFile;
  fingerprint: string;
  /** Set if QA gave a probe. */
  hasProbes?: boolean;
}

export interface CallResult<Kind extends WorkflowKind = WorkflowKind> {
  step: number;
  ending: CallEnding<Kind>;
  usage: Usage;
  /** The commit that the call saw. */
  commit: string;
  /** What a writing call left, however it ended. */
  work?: WorkSnapshot;
  /** Whether a later call can go on with its session. */
  resumable: boolean;
  /** Of `after-agent` hooks that failed, and of what was left out of the work. */
  warnings?: string[];
}
