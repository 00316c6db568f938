// What the run and the workflows that it starts say to each other.
import type { Work } from './change.ts';
import type { Actor, RepositoryPolicy } from './policy.ts';
import type { AgentFault } from './reply.ts';
import type { Allowance, Usage } from './usage.ts';
import type { Question, Settlement, StoryStep } from './view.ts';

/** A text file in the run's folder: a plan, a failure's output, a diagnosis. Workflows pass these by path. */
export type Exhibit = string;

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
}

export interface StoryInput extends ChildInput {
  story: string;
  repository: string;
  tip: string;
  policy: RepositoryPolicy;
  occasion: Occasion;
  dependencies: Delivery[];
}

/** A story that has landed. */
export interface Delivery {
  id: string;
  commit: string;
}

/** Why a story starts: for the first time, on a person's `retry`, once its parts have landed, or to be undone. */
export type Occasion = 'first' | 'retry' | 'parts-landed' | 'revert';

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
  batch: Submission[];
  /** A move that an earlier merge was cleared for, and was terminated before it could report. */
  unfinished?: Landing;
}

export interface Submission {
  story: string;
  work: Work;
  /** The landed commit that this work undoes. */
  reverts?: string;
}

/** A proven commit, and the stories that moving the branch to it lands. */
export interface Landing {
  tip: string;
  stories: Delivery[];
}

/** Why the merge sends a story back. With no evidence, it is a conflict. */
export interface Bounce {
  summary: string;
  evidence?: Exhibit;
  /** The files in conflict. */
  conflicts?: string[];
}

/** A story as the run first hears of it. */
export interface StorySeed {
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
  occasion?: Occasion;
}

export interface WaveSeed {
  name: string;
  purpose: WavePurpose;
  checkpoint: boolean;
  stories: StorySeed[];
}

/** Each thing that a child can wait for, with what it sends and what it gets. */
export interface Exchanges {
  turn: {
    want: {
      role: string;
      actors: Actor[];
      repository: string;
      step?: StoryStep;
      claim?: string[];
      isAttempt?: boolean;
      /** The other machine on which the call is to be made. */
      host?: string;
    };
    grant: { actor: Actor; tip: string; allowance: Allowance; guidance: string[]; overageAllowed: boolean };
  };
  ask: { want: { question: Question }; grant: { verb: Settlement | 'expired'; text?: string } };
  landing: { want: { submission: Submission }; grant: { tip: string; bounce?: Bounce } };
  /** Refused if one of its stories has been withdrawn meanwhile. */
  move: { want: { landing: Landing }; grant: { cleared: boolean } };
  /** Granted when none of the wave's stories can move without a person, and there is something to say. */
  lull: { want: object; grant: Lull };
}

export interface Lull {
  /** What has landed since the last lull. */
  landed: (Delivery & { repository: string })[];
  tips: Record<string, string>;
  /** Set once all of the wave's stories have ended. */
  tally?: Tally;
}

export interface Tally {
  /** How many were blocked before they could start. */
  unstarted: number;
}

export type WantKind = keyof Exchanges;
export type Want<Kind extends WantKind = WantKind> = {
  [K in Kind]: { kind: K } & Exchanges[K]['want'];
}[Kind];
export type Grant<Kind extends WantKind = WantKind> = Exchanges[Kind]['grant'];

export type Outcome =
  /** A story landed, a wave passed or a merge dealt with its batch. */
  | { kind: 'done' }
  /** It waits for the parts that it has added. */
  | { kind: 'split'; parts: string[] }
  | { kind: 'halted'; reason: string }
  /** The other machine that it worked on has stayed away for too long. What people had `said` to it still holds. */
  | { kind: 'stranded'; reason: string; said: string[] }
  /** It was cancelled or terminated. */
  | { kind: 'cut-off'; reason: string };

export type Report =
  | { type: 'want'; id: number; want: Want }
  | { type: 'spent'; turn: number; usage: Usage; fault?: AgentFault }
  | { type: 'step'; step: StoryStep }
  /** With `replaces`, they stand in for the wave's stories that have not started. */
  | { type: 'stories'; seeds: StorySeed[]; replaces?: boolean }
  | { type: 'order'; waves: WaveSeed[] }
  | { type: 'landed'; landing: Landing }
  | { type: 'bounced'; story: string; bounce: Bounce }
  | { type: 'action'; id: string; text: string }
  | { type: 'notice'; kind: 'warning' | 'info'; text: string }
  /** `usage` is its whole usage, given when a call may have been cut off unreported. */
  | { type: 'ended'; outcome: Outcome; usage?: Usage };

export interface Reports {
  epoch: string;
  from: string;
  reports: Report[];
}

export type Instruction =
  | { type: 'grant'; id: number; grant: Grant }
  | { type: 'halt'; id: number; reason: string }
  | { type: 'interrupt' };

export function childId(runId: string, epoch: string, owner: string): string {
  return `${runId}/${epoch.slice(-6)}/${owner}`;
}

export function ownerOf(child: string): string {
  return child.slice(child.lastIndexOf('/') + 1);
}

/** By Temporal's name for a run's status. One that has just continued as new goes on under the same id. */
export function isLiveStatus(status: string | undefined): boolean {
  return status === 'RUNNING' || status === 'CONTINUED_AS_NEW';
}
