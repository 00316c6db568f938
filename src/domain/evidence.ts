import type { Reply } from './agent-reply.ts';
import type { TestCounts, TestEvidence } from './test-results.ts';
import type { Usage } from './usage.ts';

const GATE_NAMES = [
  'no-change',
  'scope',
  'protected',
  'secret',
  'conflict-markers',
  'huge-file',
  'tests',
  'dropped-lines',
] as const;
export type Gate = (typeof GATE_NAMES)[number];

export function isGate(kind: string): kind is Gate {
  return GATE_NAMES.some((gate) => gate === kind);
}

/** The parts of the `tests` gate. A person waives one, and a fresh planner excuses files from one. */
export type TestGate =
  'removed-tests' | 'unrun-tests' | 'base-tests' | 'base-checkers' | 'canary' | 'mutants';

export type FailureKind =
  Gate | 'setup' | 'check' | 'reproduce' | 'hook' | 'judge' | 'agent' | 'timeout' | 'person';

/** Why a piece of work was turned down, in full. It stays on disk; workflows see only its summary. */
export interface Rejection {
  kind: FailureKind;
  /** For the kind `tests`. */
  gate?: TestGate;
  /** One line. */
  summary: string;
  /** For the agent's next prompt, and for a person: the end of the output, the test diff. */
  detail: string;
}

export interface CheckResult {
  command: string;
  /** `flaky` passed on a retry. `dirty` exited 0 but changed tracked files. */
  verdict: 'green' | 'flaky' | 'red' | 'timeout' | 'cannot-start' | 'dirty';
  commit: string;
  /** What it was run for, unless that is simply the change: "criterion 2", "with the base's tests". */
  purpose?: string;
  cached: boolean;
  durationMs: number;
  /** The part of the output that best explains a failure, masked and bounded. */
  output: string;
  /** Absolute paths. */
  log: string;
  artefacts: string[];
  /** Absent if it started no test runner that gives results. Each test's own is kept beside the log. */
  tests?: TestCounts;
  /** Set if each of its test files, or in Go each package, ran in a process of its own. */
  isolated?: boolean;
  /** Set if it made files that a later check may need, as a build does. */
  leftFiles?: boolean;
}

/** The purpose of a run that must be red. It is stored in step records, so it is a tag as well as a text. */
export const REPRODUCE_ON_BASE = 'Reproduce, which must fail without the change';

export function passed({ verdict }: CheckResult): boolean {
  return verdict === 'green' || verdict === 'flaky';
}

/** Whether it started a test runner, which then ran nothing. */
export function ranNoTest({ tests }: CheckResult): boolean {
  return tests?.passed === 0 && tests.failed === 0;
}

/** A folder beside a step's jobs, with each set-up command that they needed and its output: `1.log` and so on. */
export const SETUP_LOGS = 'setup';

/** How the name of a `CommandRecord`'s file ends. It lies beside a step's jobs. */
export const COMMAND_RECORD = '.command.json';

/** One run of a command: written when it starts, and again with `endedAt` and `result`. */
export interface CommandRecord {
  kind: 'set-up' | 'check' | 'hook';
  command: string;
  purpose?: string;
  /** Whether it has just run for the same reason, and failed or was cut short. */
  isRetry?: boolean;
  startedAt: number;
  endedAt?: number;
  /** A check's verdict, or how another command ended. */
  result?: string;
}

/** What a step leaves in its folder as `step.json`: first when it starts, and again with `endedAt`. */
export type StepRecord = CallRecord | ProofRecord;

interface RecordOfStep {
  story?: string;
  wave?: string;
  /** The id of the story's revision that the step belongs to. */
  revision?: string;
  attempt: number;
  startedAt: number;
  endedAt?: number;
  repository: string;
  /** `base..commit` is the change that the step made or judged. */
  base: string;
  commit: string;
  rejection?: Rejection;
}

/** The agent's job is in `agent/` beside it, with its prompt in `prompt.md`. */
export interface CallRecord extends RecordOfStep {
  kind: 'call';
  /** A role, or the name of a custom stage. */
  role: string;
  agent: string;
  /** How it ended: `replied`, `no-verdict`, `timeout` and so on. */
  ending?: string;
  /** Set if a planner was asked about a finding of the `tests` gate, and not for a plan. */
  aboutTests?: boolean;
  reply?: Reply;
  /** What the report points out: what was left out of the work. */
  flags?: string[];
  usage?: Usage;
  /** The size of the prompt that was sent. Absent in a call of the first release. */
  promptBytes?: number;
}

/** A line of `progress.jsonl` in the call's folder, for `logs` and the live view. */
export interface Progress {
  at: number;
  kind: 'text' | 'tool' | 'notice';
  text: string;
}

export interface ProofRecord extends RecordOfStep, Partial<TestEvidence> {
  kind: 'proof';
  of: 'baseline' | 'story' | 'merge' | 'wave' | 'goal';
  /** The stories in a merge's batch. */
  batch?: string[];
  checks: CheckResult[];
  /** What QA is told to look at. */
  notes: string[];
  /** What the report points out: allowed or declared changes to tests, waived gates. */
  flags: string[];
  /** Set in the step that runs QA's probes. */
  probes?: ProbeResult[];
}

/** A command of QA's that passes only if a criterion holds. */
export interface ProbeResult {
  /** Its index among the story's criteria. */
  criterion: number;
  withChange: CheckResult;
  /** Absent if it did not pass with the change, or if the base could not be set up. */
  onBase?: CheckResult;
}
