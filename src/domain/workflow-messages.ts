// What the run and the workflows that it starts say to each other.
import type { AgentFault } from './agent-reply.ts';
import type { Work } from './code-change.ts';
import type { PullRequestStatus } from './pull-requests.ts';
import type { Question, Settlement, StoryStep } from './run-view.ts';
import type { PullRequestSettings } from './settings.ts';
import type { Allowance, Usage } from './usage.ts';
import type { AgentRef, RepositoryPolicy } from './workflow-policy.ts';

/** A text file in the run's folder: a plan, a failure's output, a diagnosis. Workflows pass these by path. */
export type EvidenceFile = string;

/** A workflow task that a killed worker held is given to the next worker only after this long. */
export const TASK_TIMEOUT_MS = 6000;

/** What every child of the run starts with. */
export interface ChildInput {
  runId: string;
  epoch: string;
  rules: string;
  /** Its name within the run, and that of its folder. */
  owner: string;
  searchable: boolean;
  /** Absent for a child that the first release started. `patched()` would add two events to every history. */
  hasLocalActivities?: boolean;
}

export interface StoryInput extends ChildInput {
  story: string;
  repository: string;
  tip: string;
  policy: RepositoryPolicy;
  /** Why it starts. */
  occasion: StartReason;
  dependencies: StoryCommit[];
  /** The id of the revision that it is to make. */
  revision?: string;
}

/** A story that has landed. */
export interface StoryCommit {
  id: string;
  commit: string;
  /** The commits of the revisions that this run has made to it. */
  revisions?: string[];
}

/** Why a story starts: as usual, on a person's `retry`, once its parts have landed, or to be undone, revised or only planned. */
export type StartReason = 'first' | 'retry' | 'parts-landed' | 'revert' | 'revise' | 'plan';

export interface WaveInput extends ChildInput {
  wave: string;
  purpose: WavePurpose;
  checkpoint: boolean;
  policies: Record<string, RepositoryPolicy>;
}

/** Where a wave's stories come from. An `order` wave has none: it works out the order of the others. */
export type WavePurpose = 'backlog' | 'goal' | 'sweep' | 'order';

export interface MergeInput extends ChildInput {
  repository: string;
  tip: string;
  batch: MergeCandidate[];
  /** A move that an earlier merge was cleared for, and was terminated before it could report. */
  unfinished?: Landing;
}

export interface PullRequestInput extends ChildInput {
  /** The story, the wave or the run that it is for. */
  name: string;
  settings: PullRequestSettings;
  /** How long the forge may be down before a person is asked. */
  outage: number;
}

export interface MergeCandidate {
  story: string;
  work: Work;
  /** The landed commit that this work undoes. */
  reverts?: string;
}

/** A proven commit, and the stories that moving the branch to it lands. */
export interface Landing {
  tip: string;
  stories: StoryCommit[];
}

/** Why the merge sends a story back. With no evidence, it is a conflict. */
export interface MergeRejection {
  summary: string;
  evidence?: EvidenceFile;
  /** The files in conflict. */
  conflicts?: string[];
}

/** A story as the run first hears of it. */
export interface StoryOutline {
  id: string;
  /** Shortened and masked, for the Web UI. */
  title?: string;
  dependsOn: string[];
  priority: number;
  paths: string[];
  repository: string;
  /** Set for a story that this run will not work on. */
  settled?: { state: 'landed' | 'excluded' | 'blocked' | 'skipped'; reason: string; commit?: string };
  /** Landed by an earlier run that ended before its review. */
  unreviewed?: boolean;
  occasion?: StartReason;
  /** For a landed story: the ids of the revisions that are still to be made. */
  revisions?: string[];
}

/** For revisions of stories that landed in an earlier run, and so have no wave in this one. */
export const REVISIONS_WAVE = 'revisions';

export interface WaveOutline {
  name: string;
  purpose: WavePurpose;
  checkpoint: boolean;
  stories: StoryOutline[];
}

/** Each thing that a child can wait for, with what it sends and what it gets. */
export interface RequestTypes {
  turn: {
    want: {
      role: string;
      /** The agents that may make the call, in order of preference. */
      actors: AgentRef[];
      repository: string;
      step?: StoryStep;
      claim?: string[];
      isAttempt?: boolean;
      /** The other machine on which the call is to be made. */
      host?: string;
    };
    grant: {
      actor: AgentRef;
      tip: string;
      allowance: Allowance;
      guidance: string[];
      overageAllowed: boolean;
    };
  };
  /** All who name the same `outage` share one ask. */
  ask: {
    want: { question: Question; outage?: string };
    grant: { verb: Settlement | 'expired'; text?: string };
  };
  /** `bounce` is set if the merge sends the story back. */
  landing: { want: { submission: MergeCandidate }; grant: { tip: string; bounce?: MergeRejection } };
  /** Refused if one of its stories has been withdrawn meanwhile. */
  move: { want: { landing: Landing }; grant: { cleared: boolean } };
  /** The wave is idle: granted when none of its stories can move without a person, and there is something to say. */
  lull: { want: object; grant: WaveIdle };
  /**
   * A pull request waits for its stories to be at rest, for something to change in the run, or for its turn to merge.
   * While it is `settled`, it does not keep the run from ending. Each of these withdraws what it waited for before.
   */
  'pull-request': {
    want: { until: 'rest' | 'change' | 'turn'; isSettled?: boolean };
    grant: { stories: string[]; hasChanged: boolean; isRunOver: boolean };
  };
}

export interface WaveIdle {
  /** What has landed since the wave was last idle. */
  landed: (StoryCommit & { repository: string })[];
  tips: Record<string, string>;
  /** How the wave's stories ended. Set once they all have. */
  tally?: WaveEnd;
}

export interface WaveEnd {
  /** How many were blocked before they could start. */
  unstarted: number;
}

export type RequestKind = keyof RequestTypes;
export type ChildRequest<Kind extends RequestKind = RequestKind> = {
  [K in Kind]: { kind: K } & RequestTypes[K]['want'];
}[Kind];
export type Grant<Kind extends RequestKind = RequestKind> = RequestTypes[Kind]['grant'];

export type ChildOutcome =
  /** A story landed, a wave passed, a merge dealt with its batch, or a pull request needs no more following. */
  | { kind: 'done' }
  /** It was started only to be planned, and is. */
  | { kind: 'planned' }
  /** It waits for the parts that it has added. */
  | { kind: 'split'; parts: string[] }
  | { kind: 'halted'; reason: string }
  /** The other machine that it worked on has stayed away for too long. What people had `said` to it still holds. */
  | { kind: 'stranded'; reason: string; said: string[] }
  /** It was cancelled or terminated. */
  | { kind: 'cut-off'; reason: string };

export type ChildReport =
  | { type: 'want'; id: number; want: ChildRequest }
  | { type: 'spent'; turn: number; usage: Usage; fault?: AgentFault }
  | { type: 'step'; step: StoryStep }
  /** `seeds` are new stories. With `replaces`, they stand in for the wave's stories that have not started. */
  | { type: 'stories'; seeds: StoryOutline[]; replaces?: boolean }
  | { type: 'order'; waves: WaveOutline[] }
  | { type: 'landed'; landing: Landing }
  | { type: 'bounced'; story: string; bounce: MergeRejection }
  | { type: 'action'; id: string; text: string }
  | { type: 'outage-over'; outage: string }
  | { type: 'pull-request'; status: PullRequestStatus }
  /** Feedback on a pull request has been put on record as revisions of these stories. */
  | { type: 'revisions'; stories: StoryOutline[] }
  | { type: 'base-moved'; commit: string }
  | { type: 'notice'; kind: 'warning' | 'info'; text: string }
  /** `usage` is its whole usage, given when a call may have been cut off unreported. */
  | { type: 'ended'; outcome: ChildOutcome; usage?: Usage };

export interface ChildReports {
  epoch: string;
  from: string;
  /** Counts the child's messages. One that is sent as an update may come twice. */
  number?: number;
  reports: ChildReport[];
}

/** The run's reply to the request with this id. */
export type RequestReply =
  { type: 'grant'; id: number; grant: Grant } | { type: 'halt'; id: number; reason: string };

export type Instruction = RequestReply | { type: 'interrupt' };

/** By Temporal's name for a run's status. One that has just continued as new goes on under the same id. */
export function isLiveStatus(status: string | undefined): boolean {
  return status === 'RUNNING' || status === 'CONTINUED_AS_NEW';
}
