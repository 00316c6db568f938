// The run's whole state. The functions in this folder change it in place and perform nothing: what has to
// happen outside is added to `effects`, for the run workflow to carry out.
import type { AgentFault } from '../domain/agent-reply.ts';
import type { Amendment } from '../domain/amendments.ts';
import type { PullRequestView } from '../domain/pull-requests.ts';
import type { Ask, Decision, Notice, RunPhase, StoryState, WaveView } from '../domain/run-view.ts';
import { type Budget, NO_USAGE, type Usage } from '../domain/usage.ts';
import type { Landing, StartReason, WavePurpose } from '../domain/workflow-messages.ts';
import type { AgentRef, Policy } from '../domain/workflow-policy.ts';
import type { ChildRow } from './children.ts';
import type { Effect } from './effects.ts';
import type { Patch } from './patches.ts';
import type { PendingRequest } from './requests.ts';

export interface RunIdentity {
  runId: string;
  epoch: string;
  rules: string;
  searchable: boolean;
}

export interface RunState extends RunIdentity {
  policy: Policy;
  phase: RunPhase;
  /** Once set, no agent call starts: the run ends when what is under way has. */
  windingDown?: string;
  startedAt: number;
  now: number;
  /** The patches that apply at this point of the history. Like `now`, it is set before each decision. */
  patches: Patch[];
  tips: Record<string, string>;
  stories: Map<string, StoryRow>;
  waves: WaveRow[];
  pullRequests: PullRequestRow[];
  /** The landed stories that are to get a pull request, and have none yet. */
  unproposed: string[];
  children: ChildRow[];
  requests: PendingRequest[];
  turns: Turn[];
  /** By repository: a move that a merge was cleared for and has not yet reported. */
  moves: Record<string, Landing | undefined>;
  asks: OpenAsk[];
  outages: Outage[];
  /** Providers that a person has allowed into paid overage. */
  overage: string[];
  budget: Budget;
  usage: Usage;
  /** How long everything has waited for a person or for work, which the time budget leaves out. */
  waited: number;
  /** Set while it does: up to when `waited` counts that. */
  idleSince?: number;
  /** When the budget was last renewed, and what had been used by then. */
  budgetPeriod: { start: number; used: Record<Measure, number> };
  /** By agent and role: the most that one call has used. */
  dearest: Record<string, BudgetUse | undefined>;
  decisions: Decision[];
  droppedDecisions: number;
  notices: Notice[];
  sweepDue: boolean;
  /** Oldest first. Only the first can be under way. */
  amendments: QueuedAmendment[];
  /** Under `--watch`: where each repository's base was last seen, if it has moved since the run started. */
  seenBases: Record<string, string>;
  counts: { asks: number; merges: number; sweeps: number; notifications: number; amendments: number };
  effects: Effect[];
}

export interface QueuedAmendment extends Pick<Decision, 'by' | 'request'> {
  amendment: Amendment;
  isUnderWay?: boolean;
}

export interface BudgetUse {
  calls: number;
  tokens: number;
  usd: number | null;
}

/** A story. Rows are replaced, never changed, so that the memo can tell by identity which to write again. */
export type StoryRow = Readonly<{
  id: string;
  title?: string;
  wave: string;
  repository: string;
  dependsOn: string[];
  priority: number;
  /** The length of the longest chain of stories that starts with it. */
  chain: number;
  paths: string[];
  state: StoryState;
  reason?: string;
  /** The story whose end blocks it. One that is blocked without this is held by something else, such as the ledger. */
  blockedBy?: string;
  /** While it is asking: the step that it goes back to. */
  resumes?: StoryState;
  /** Time spent waiting for people, which its time budget leaves out. */
  waited?: number;
  selected: boolean;
  attempts: number;
  spent: BudgetUse;
  /** How many workflows it has had. */
  starts: number;
  /** Why its next workflow starts, unless that is the first. */
  occasion?: StartReason;
  guidance?: string[];
  /** Its own budget, once a person has raised it. */
  budget?: Budget;
  unreviewed?: boolean;
  /** How far it is with being planned ahead of its turn. */
  plan?: 'making' | 'made';
  revisions?: RevisionQueue;
  host?: string;
  startedAt?: number;
  endedAt?: number;
  commit?: string;
}>;

/** A landed story's revisions in this run, by their ids. */
export interface RevisionQueue {
  /** While it is set, the story's `state` is this revision's. */
  current?: string;
  waiting: string[];
  /** All that have ever been queued. */
  known: string[];
  /** The commits of those that have landed. */
  commits: string[];
  /** Whether the last one has not. */
  hasFailed?: boolean;
}

export type WaveRow = Readonly<
  WaveView & {
    purpose: WavePurpose;
    /** Whether a person approves it before later waves start. */
    checkpoint: boolean;
    starts: number;
  }
>;

export type PullRequestRow = Readonly<
  PullRequestView & {
    /** Its place among the run's pull requests, from 1. */
    number: number;
    /** The story, the wave or the run whose later stories join it. */
    group: string;
    /** Whether something has happened in the run that its workflow has not looked at. */
    hasChanged: boolean;
    starts: number;
  }
>;

/** An agent call under way. It holds a slot and a share of the budget. */
export interface Turn {
  owner: string;
  id: number;
  story?: string;
  role: string;
  /** The agent that makes the call. */
  actor: AgentRef;
  reserved: { usd: number; tokens: number };
  /** The count of the faults in its way when it began, which tells a new fault from a repeat of a known one. */
  strikes: number;
}

/** The calls that a pause holds back. */
export interface PauseScope {
  provider: string;
  model?: string;
  /** A story's or a wave's workflow. */
  owner?: string;
}

export interface Outage extends PauseScope {
  fault: AgentFault;
  since: number;
  /** How many faults in a row the provider has had. */
  strikes: number;
  wait: { for: 'reset' | 'probe'; until: number } | { for: 'person' };
  /** Why what waits for it is halted, once its ask is rejected or has expired. */
  givenUp?: string;
}

export type Measure = keyof Budget;

export type OpenAsk = Readonly<
  Ask & {
    holds:
      | ({ kind: 'provider' } & PauseScope)
      /** Each request that waits for one outage has an entry, and those entries have one ask id. */
      | { kind: 'request'; owner: string; id: number; outage?: string }
      | { kind: 'budget'; measure: Measure }
      | { kind: 'nothing' };
  }
>;

export const STOPPED = 'Stopped on request';

export function newRun(identity: RunIdentity, policy: Policy, tips: RunState['tips'], now: number): RunState {
  const { story, ...budget } = policy.budget;
  return {
    ...identity,
    policy,
    phase: 'running',
    startedAt: now,
    now,
    patches: [],
    tips,
    stories: new Map(),
    waves: [],
    pullRequests: [],
    unproposed: [],
    children: [],
    requests: [],
    turns: [],
    moves: {},
    asks: [],
    outages: [],
    overage: [],
    budget,
    usage: NO_USAGE,
    waited: 0,
    budgetPeriod: firstBudgetPeriod(now),
    dearest: {},
    decisions: [],
    droppedDecisions: 0,
    notices: [],
    sweepDue: false,
    amendments: [],
    seenBases: {},
    counts: { asks: 0, merges: 0, sweeps: 0, notifications: 0, amendments: 0 },
    effects: [],
  };
}

export function firstBudgetPeriod(start: number): RunState['budgetPeriod'] {
  return { start, used: { calls: 0, tokens: 0, usd: 0, time: 0 } };
}

/** For a value that the state's own rules guarantee. */
export function known<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`The run has no ${what}`);
  return value;
}
