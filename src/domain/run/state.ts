// The run's whole state. The functions in this folder change it in place and perform nothing: what has to
// happen outside is added to `effects`, for the run workflow to carry out.
import type { Actor, Policy } from '../policy.ts';
import type {
  ChildInput,
  Grant,
  Instruction,
  Landing,
  MergeInput,
  Occasion,
  StoryInput,
  Want,
  WantKind,
  WaveInput,
  WavePurpose,
} from '../protocol.ts';
import type { AgentFault } from '../reply.ts';
import { clip } from '../text.ts';
import { type Budget, NO_USAGE, type Usage } from '../usage.ts';
import type { Ask, Decision, Notice, RunPhase, StoryState, WaveView } from '../view.ts';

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
  tips: Record<string, string>;
  stories: Map<string, Row>;
  waves: Wave[];
  children: Child[];
  requests: Request[];
  turns: Turn[];
  /** By repository: a move that a merge was cleared for and has not yet reported. */
  moves: Record<string, Landing | undefined>;
  asks: OpenAsk[];
  outages: Outage[];
  /** Providers that a person has allowed into paid overage. */
  overage: string[];
  budget: Budget;
  usage: Usage;
  /** By actor and role: the most that one call has used. */
  dearest: Record<string, Spent | undefined>;
  decisions: Decision[];
  notices: Notice[];
  sweepDue: boolean;
  counts: { asks: number; merges: number; sweeps: number; notifications: number };
  effects: Effect[];
}

export interface Spent {
  calls: number;
  tokens: number;
  usd: number | null;
}

/** A story. Rows are replaced, never changed, so that the memo can tell by identity which to write again. */
export type Row = Readonly<{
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
  /** While it is asking: the step that it goes back to. */
  resumes?: StoryState;
  /** Time spent waiting for people, which its time budget leaves out. */
  waited?: number;
  selected: boolean;
  attempts: number;
  spent: Spent;
  /** How many workflows it has had. */
  starts: number;
  occasion?: Occasion;
  guidance?: string[];
  /** Its own budget, once a person has raised it. */
  budget?: Budget;
  unreviewed?: boolean;
  host?: string;
  startedAt?: number;
  endedAt?: number;
  commit?: string;
}>;

export type Wave = Readonly<
  WaveView & {
    purpose: WavePurpose;
    /** Whether a person approves it before later waves start. */
    checkpoint: boolean;
    starts: number;
  }
>;

export type Child = { owner: string; usage: Usage } & (
  | {
      kind: 'story';
      story: string;
      /** The slot that it was started for is kept until it first reports. */
      starting: boolean;
      /** The paths that it holds, from its first writing call until it lands or asks a person. */
      claim?: string[];
      /** Files in which it conflicts with what has landed. It waits while another story resolves one of them. */
      conflict?: { files: string[]; waits: boolean };
      /** Set once the run has cancelled it: what is to become of the story. */
      fate?: { state: 'waiting' | 'skipped' | 'parked'; reason?: string };
    }
  | { kind: 'wave'; wave: string }
  | { kind: 'merge'; repository: string; batch: string[] }
);

export type StoryChild = Extract<Child, { kind: 'story' }>;
export type MergeChild = Extract<Child, { kind: 'merge' }>;

/** Something that a child is waiting for. */
export interface Request<Kind extends WantKind = WantKind> {
  owner: string;
  id: number;
  want: Want<Kind>;
}

/** An agent call under way. It holds a slot and a share of the budget. */
export interface Turn {
  owner: string;
  id: number;
  story?: string;
  role: string;
  actor: Actor;
  reserved: { usd: number; tokens: number };
  /** The provider's count of faults when it began, which tells a new fault from an echo of a known one. */
  strikes: number;
}

export interface Outage {
  provider: string;
  fault: AgentFault;
  since: number;
  strikes: number;
  wait: { for: 'reset' | 'probe'; until: number } | { for: 'person' };
}

export type Measure = keyof Budget;

export type OpenAsk = Readonly<
  Ask & {
    holds:
      | { kind: 'request'; owner: string; id: number }
      | { kind: 'provider'; provider: string }
      | { kind: 'budget'; measure: Measure }
      | { kind: 'nothing' };
  }
>;

export type Effect =
  | { type: 'start'; workflow: 'story'; input: StoryInput }
  | { type: 'start'; workflow: 'wave'; input: WaveInput }
  | { type: 'start'; workflow: 'merge'; input: MergeInput }
  | { type: 'instruct'; owner: string; instruction: Instruction }
  | { type: 'cancel'; owner: string }
  | { type: 'notify'; event: 'ask' | 'pause'; text: string; ask?: string; story?: string }
  | { type: 'confirm-action'; id: string };

export const STOPPED = 'Stopped on request';
const KEPT_NOTICES = 24;

export function newRun(identity: RunIdentity, policy: Policy, tips: RunState['tips'], now: number): RunState {
  const { story, ...budget } = policy.budget;
  return {
    ...identity,
    policy,
    phase: 'running',
    startedAt: now,
    now,
    tips,
    stories: new Map(),
    waves: [],
    children: [],
    requests: [],
    turns: [],
    moves: {},
    asks: [],
    outages: [],
    overage: [],
    budget,
    usage: NO_USAGE,
    dearest: {},
    decisions: [],
    notices: [],
    sweepDue: false,
    counts: { asks: 0, merges: 0, sweeps: 0, notifications: 0 },
    effects: [],
  };
}

export function requestsFor<Kind extends WantKind>(run: RunState, kind: Kind): Request<Kind>[] {
  return run.requests.filter((request) => request.want.kind === kind) as Request<Kind>[];
}

export function grant<Kind extends WantKind>(
  run: RunState,
  request: Request<Kind>,
  given: Grant<Kind>,
): void {
  reply(run, request.owner, { type: 'grant', id: request.id, grant: given });
}

export function halt(run: RunState, request: Pick<Request, 'owner' | 'id'>, reason: string): void {
  reply(run, request.owner, { type: 'halt', id: request.id, reason });
}

export function notice(run: RunState, kind: Notice['kind'], text: string): void {
  run.notices.push({ at: run.now, kind, text: clip(text, 1000) });
  if (run.notices.length <= KEPT_NOTICES) return;
  // A flood of bad signals must not push a warning out.
  const ignored = run.notices.slice(0, -1).findIndex((other) => other.kind === 'ignored');
  run.notices.splice(Math.max(ignored, 0), 1);
}

export function childNamed(run: RunState, owner: string): Child | undefined {
  return run.children.find((child) => child.owner === owner);
}

export function childInput({ runId, epoch, rules, searchable }: RunState, owner: string): ChildInput {
  return { runId, epoch, rules, owner, searchable };
}

/** For a value that the state's own rules guarantee. */
export function known<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`The run has no ${what}`);
  return value;
}

function reply(run: RunState, owner: string, instruction: Extract<Instruction, { id: number }>): void {
  run.requests = run.requests.filter((other) => other.owner !== owner || other.id !== instruction.id);
  run.effects.push({ type: 'instruct', owner, instruction });
}
