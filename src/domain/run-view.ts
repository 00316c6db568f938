import type { AgentFault } from './agent-reply.ts';
import type { AnswerOptions } from './answer-options.ts';
import type { PullRequestView } from './pull-requests.ts';
import type { Budget, Usage } from './usage.ts';

export type RunPhase = 'opening' | 'running' | 'paused' | 'stopping' | 'stopped' | 'finished' | 'refused';

export type StoryStep = 'planning' | 'implementing' | 'checking' | 'judging' | 'merging';
export type StoryEnd = 'landed' | 'parked' | 'blocked' | 'skipped' | 'excluded' | 'reverted';
export type StoryState = 'waiting' | 'asking' | StoryStep | StoryEnd;

/** `resume` is for a run that is paused, and `order` for a backlog whose order is being inferred. */
export type WaitKind =
  | 'dependency'
  | 'checkpoint'
  | 'order'
  | 'paths'
  | 'slot'
  | 'provider'
  | 'budget'
  | 'resume'
  | 'set-up'
  | 'check'
  | 'hook'
  | 'diagnosis';

/** What can be seen of a run from outside. Times are in epoch milliseconds. */
export interface RunView {
  version: 1;
  epoch: string;
  /** The id of its pinned rules. */
  rules: string;
  phase: RunPhase;
  startedAt: number;
  endedAt?: number;
  /** Set once it has ended. */
  exitCode?: 0 | 1 | 2 | 3;
  /** Why it was refused, stopped or ended short. */
  reason?: string;
  /** The proven tip of each repository's integration branch. */
  tips: Record<string, string>;
  stories: StoryView[];
  waves: WaveView[];
  /** Absent if it has none. */
  pullRequests?: PullRequestView[];
  asks: Ask[];
  decisions: Decision[];
  /** How many older decisions are no longer listed. */
  droppedDecisions?: number;
  pauses: PauseView[];
  /** The latest things worth knowing: ignored signals, a branch set aside, a failed notification. */
  notices: Notice[];
  usage: Usage;
  budget: Budget;
  /** Ids of the workflows that it has started and not yet heard end. */
  children: string[];
  /** How long everything has waited for a person, or for work. */
  waited?: number;
  /** While it plans ahead: how many stories are still to be planned. */
  unplanned?: number;
}

/** Titles and text are not here: they come from the pinned rules, or from the run's added stories. */
export interface StoryView {
  id: string;
  wave: string;
  dependsOn: string[];
  state: StoryState;
  reason?: string;
  /** Never in the memo: the client works it out, together with a `reason`. */
  waitsFor?: WaitKind;
  attempts: number;
  /** Whether the run's success depends on it. */
  selected: boolean;
  calls: number;
  costUsd: number | null;
  startedAt?: number;
  endedAt?: number;
  commit?: string;
  /** The other machine that made its latest agent call. */
  host?: string;
  /** Set while its state is that of a revision. The story itself has landed. */
  revising?: boolean;
  /** Set if its last revision has not landed. */
  revisionFailed?: boolean;
  /** Set once it has been planned ahead of its turn. */
  planned?: boolean;
}

export interface WaveView {
  name: string;
  state: 'waiting' | 'open' | 'passed' | 'failed';
  /** Why it failed: blocking findings left open, no verdict, a goal not met. */
  reason?: string;
}

export type AskKind =
  | 'question'
  | 'plan'
  | 'merge'
  | 'wave'
  | 'stuck'
  | 'gate'
  | 'verdict'
  | 'findings'
  | 'hook'
  | 'machine'
  | 'checkout'
  | 'provider'
  | 'budget'
  | 'takeover'
  | 'pull-request'
  | 'action';

export type Settlement = 'answer' | 'approve' | 'reject';

/** What is to be decided, as whoever raises an ask puts it. */
export interface Question extends AnswerOptions {
  kind: AskKind;
  text: string;
  /** The ways to settle it, each with what it will do. */
  choices: Partial<Record<Settlement, string>>;
  /** A text file with the plan, diff or output, relative to the run's folder. */
  evidence?: string;
  /** The commit that is being decided on. */
  commit?: string;
  /** For an ask of a pull request: its branch on the forge. */
  pullRequest?: string;
}

/** An `action` holds nothing up and never expires: it stays listed until it is approved. */
export interface Ask extends Question {
  id: string;
  story?: string;
  raisedAt: number;
  expiresAt?: number;
}

/** The `verb` of a decision that Tidemill made, when the cause of an ask had gone. */
export const WITHDRAWN = 'withdrawn';

export interface Decision {
  at: number;
  by: string;
  /** A signal's name, `expired` or `withdrawn`. */
  verb: string;
  ask?: string;
  story?: string;
  /** What the ask was about. */
  about?: string;
  /** The ask's kind, and how long it was open. The first release kept neither. */
  askKind?: AskKind;
  waitedMs?: number;
  text?: string;
  /** The request id of its signal. */
  request?: string;
}

export interface PauseView {
  provider: string;
  /** Set if only the calls to this model wait. */
  model?: string;
  /** Set if only this story's calls wait. */
  story?: string;
  kind: AgentFault['kind'];
  message: string;
  /** When the next call will probe; absent while a person or the probe is awaited. */
  until?: number;
}

export interface Notice {
  at: number;
  kind: 'ignored' | 'warning' | 'info';
  text: string;
  /** The request id of the signal that was ignored. */
  request?: string;
}
