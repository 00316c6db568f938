// An agent call as workflows ask for it: by reference, with the prompt left on disk.
import type { Reply } from './agent-reply.ts';
import type { Work } from './code-change.ts';
import type { Usage } from './usage.ts';
import type { ChildInput, EvidenceFile, Grant, StoryCommit } from './workflow-messages.ts';

/** Names one workflow of one run, and so the folder of its steps. */
export type OwnerRef = Pick<ChildInput, 'rules' | 'epoch' | 'owner'>;

/** Names one step of one workflow. The same step, taken again, finds its folder and does nothing twice. */
export interface StepId extends OwnerRef {
  number: number;
  /** How often a fault of the machine's has stopped it. */
  tries: number;
}

export type CallSubject =
  { kind: 'story'; id: string; dependencies: StoryCommit[] } | { kind: 'wave'; id: string };

export interface Plan extends Pick<Reply, 'paths' | 'changesTests'> {
  text: EvidenceFile;
  /** The commit on which its reviewer approved it. */
  approvedOn?: string;
  /** For one that was made ahead: who has had their say on it. */
  passed?: PlanApproval[];
}

export type PlanApproval = 'reviewer' | 'person';

/** What `decompose` is asked to turn into stories. */
export type Breakdown = 'goal' | 'sweep' | 'split' | 'order';

export interface Call {
  /** A role, or the name of a custom stage. */
  role: string;
  writes: boolean;
  subject: CallSubject;
  repository: string;
  attempt: number;
  /** What to build on or to judge. Without it, the call starts from the tip. */
  work?: Work;
  /** The work as it was before a conflict. It is saved along with the new work. */
  beforeConflict?: Work;
  plan?: Plan;
  breakdown?: Breakdown;
  /** The evidence files that go into the prompt. */
  exhibits: {
    /** Why the work or the plan was turned down last time. */
    failure?: EvidenceFile[];
    diagnosis?: EvidenceFile[];
    /** For a revision: the person's words, and the story's commits. */
    revision?: EvidenceFile[];
    /** What the gates and checks found. */
    proof?: EvidenceFile[];
    /** What the call is about, where that is not the story's work: commits to review, a ledger, files in conflict. */
    material?: EvidenceFile[];
    /** Another judge's objections, to confirm or dismiss. */
    objections?: EvidenceFile[];
    /** What the `tests` gate found, for a fresh planner to excuse or not. */
    finding?: EvidenceFile[];
    /** QA's own probes that failed, for it to mend or stand by. */
    redProbes?: EvidenceFile[];
    /** Probes that the implementer has been shown. */
    seenProbes?: EvidenceFile[];
    /** What a `before-agent` hook said when it held this call back. */
    heldBack?: EvidenceFile[];
  };
  /** The step whose session to go on with. */
  resume?: number;
  /** Why the same thing is being asked again. */
  reminder?: string;
  /** The agent has been told what was left out of its work, and finds its folder as it left it. */
  inPlace?: boolean;
  /** A person has settled what a `before-agent` hook asked. */
  hookSettled?: boolean;
}

export interface CallRequest extends Call {
  turn: Omit<Grant<'turn'>, 'guidance'>;
  /** What people have said about this story or wave, oldest first. */
  said: string[];
}

const MOST_REMARKS = 20;

/** What people have said, with these words last and none of them twice. */
export function withRemarks(said: string[], latest: string[]): string[] {
  return [...said.filter((text) => !latest.includes(text)), ...latest].slice(-MOST_REMARKS);
}

export interface AgentSession {
  id: string;
  /** What the CLI had counted when the last call ended, since some count from the session's start. */
  total: Usage;
  /** Names the parts of the last prompt that the agent is known to have read. Without it, it gets everything. */
  heard?: string[];
}

/** A session can go on only with the same agent in the same folder, since its history is full of that path. */
export interface SavedSession {
  session: AgentSession;
  /** The agent's key. */
  actor: string;
  path: string;
}

/** Work with what workflows need to compare it. */
export interface WorkSnapshot extends Work {
  tree: string;
  empty: boolean;
}
