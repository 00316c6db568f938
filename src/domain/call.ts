// An agent call as workflows see it: by reference and verdict, with the prompt and the reply left on disk.
import type { Work } from './change.ts';
import type { Delivery, Exhibit, Grant } from './protocol.ts';
import type { Setback } from './repair.ts';
import type { AgentFault, Reply } from './reply.ts';
import type { Usage } from './usage.ts';

/** Names one step of one workflow. The same step, taken again, finds its folder and does nothing twice. */
export interface Step {
  rules: string;
  epoch: string;
  owner: string;
  number: number;
  /** How often a fault of the machine's has stopped it. */
  tries: number;
}

export type Subject = { kind: 'story'; id: string; dependencies: Delivery[] } | { kind: 'wave'; id: string };

export interface Plan extends Pick<Reply, 'paths' | 'changesTests'> {
  text: Exhibit;
  /** The commit on which its reviewer approved it. */
  approvedOn?: string;
}

/** What `decompose` is asked to turn into stories. */
export type Breakdown = 'goal' | 'sweep' | 'split' | 'order';

export interface Call {
  /** A role, or the name of a custom stage. */
  role: string;
  writes: boolean;
  subject: Subject;
  repository: string;
  attempt: number;
  /** What to build on or to judge. Without it, the call starts from the tip. */
  work?: Work;
  /** The work as it was before a conflict. It is saved along with the new work. */
  beforeConflict?: Work;
  plan?: Plan;
  breakdown?: Breakdown;
  exhibits: {
    /** Why the work or the plan was turned down last time. */
    failure?: Exhibit[];
    diagnosis?: Exhibit[];
    /** What the gates and checks found. */
    proof?: Exhibit[];
    /** What the call is about, where that is not the story's work: commits to review, a ledger, files in conflict. */
    material?: Exhibit[];
    /** Another judge's objections, to confirm or dismiss. */
    objections?: Exhibit[];
    /** What a `before-agent` hook said when it held this call back. */
    heldBack?: Exhibit[];
  };
  /** The step whose session to go on with. */
  resume?: number;
  /** Why the same thing is being asked again. */
  reminder?: string;
  /** A person has settled what a `before-agent` hook asked. */
  hookSettled?: boolean;
}

export interface CallOrder extends Call {
  turn: Omit<Grant<'turn'>, 'guidance'>;
  /** What people have said about this story or wave, oldest first. */
  said: string[];
}

/** Work with what workflows need to compare it. */
export interface Draft extends Work {
  tree: string;
  empty: boolean;
}

export interface CallResult {
  step: number;
  ending: CallEnding;
  usage: Usage;
  /** The commit that the call saw. */
  commit: string;
  /** What a writing call left, however it ended. */
  work?: Draft;
  /** Whether a later call can go on with its session. */
  resumable: boolean;
  /** Of `after-agent` hooks that failed. */
  warnings?: string[];
}

export interface Answer extends Pick<Reply, 'paths' | 'changesTests' | 'actions'> {
  kind: 'ok' | 'rejected';
  summary: string;
  text: Exhibit;
  fingerprint: string;
}

export type CallEnding =
  | Answer
  | { kind: 'question'; from: 'agent' | 'hook'; question: string; text: Exhibit }
  | { kind: 'no-verdict'; why: string }
  | { kind: 'setback'; setback: Setback }
  | { kind: 'fault'; fault: AgentFault }
  /** Files that the approved plan names have changed, so no agent was called. */
  | { kind: 'stale-plan' }
  | { kind: 'capped' }
  | { kind: 'interrupted' }
  /** The session is too long or gone. */
  | { kind: 'session-spent' };
