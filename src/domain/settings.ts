import type { Role } from './agent-reply.ts';
import type { ApprovalGate, BacklogOrder } from './story.ts';
import type { Budget } from './usage.ts';

export const SETTINGS_FILE = 'tidemill.yaml';
export const DEFAULT_COMMIT_MESSAGE = '{title}\n\n{summary}';
export const DEFAULT_WAVE_SIZE = 8;
export const DEFAULT_PROOF_MINUTES = 3;

/** tidemill.yaml with every default and shorthand filled in. Durations are in milliseconds. */
export interface Settings {
  backlog?: string;
  format?: string;
  base?: string;
  branch?: string;
  agent: AgentSettings;
  roles: Partial<Record<Role, PanelSettings>>;
  /** Implements stories of high risk, and the fresh start after failed repairs. */
  stronger?: AgentSettings;
  /** Takes over while another agent is at its limit. */
  fallback?: AgentSettings;
  /** Dollars per million tokens, by model or else by agent name. */
  prices: Record<string, Price>;
  /** Files that add to or replace a role's prompt. */
  prompts: Partial<Record<Role, { add?: string; replace?: string }>>;
  setup: (SettingsCommand & { inputs?: string[] })[];
  teardown: (string | SettingsCommand)[];
  copy: string[];
  checks: Check[];
  waveChecks: Check[];
  /** How long each story's canary and mutants may take. */
  proof: { time: number };
  steps: OptionalStep[];
  stages: Stage[];
  approve: ApprovalGate[];
  concurrency: number;
  checkConcurrency: number;
  /** Absent in a run of the first release, whose stories take turns. */
  overlap?: 'take-turns' | 'allow';
  waveSize: number;
  order?: BacklogOrder;
  attempts: number;
  limits: Limits;
  timeouts: { agent: number; check: number; setup: number; hook: number; outage: number; host: number };
  asks: { timeout?: number };
  budget: Budget & { story: Budget };
  protect: string[];
  /** Absent if it is off. */
  sandbox?: SandboxSettings;
  hooks: Record<HookName, Hook[]>;
  notify: Notifier[];
  /** A template over {id}, {title}, {summary} and {backlog}. The trailers are always added. */
  commitMessage: string;
  forge?: ForgeSettings;
  tracker?: TrackerSettings;
  pullRequests?: PullRequestSettings;
  /** With a tracker or pull requests: the variables that can hold their tokens. No job gets them. */
  serviceTokens?: string[];
  sweep: 'never' | 'wave' | 'run';
  /** The git remote through which workers on other machines join. */
  remote?: string;
  /** Where the worker serves Prometheus metrics, as HOST:PORT. */
  metrics?: string;
}

export type OptionalStep = 'plan' | 'plan-review' | 'qa' | 'review';
export type HookName = 'before-agent' | 'after-agent' | 'before-merge' | 'after-land' | 'run-end';

export interface SettingsCommand {
  run: string;
  /** False lets it run outside the sandbox. */
  sandbox?: boolean;
}

/** What confined jobs get beyond what they declare. Paths are as written, since each machine has its own home. */
export interface SandboxSettings {
  read: string[];
  write: string[];
  network: string[];
  /** Variables that hold secrets. */
  env: string[];
}

/** Where a repository is hosted. */
export interface ForgeLocation {
  use: 'github' | 'gitea';
  url: string;
  /** `OWNER/NAME`. */
  repository: string;
  /** The git remote that pull requests are pushed to. Issues need none. */
  remote?: string;
  /** The owner of that remote's repository, if it is a fork. */
  forkOwner?: string;
}

/** What is left out comes from the repository's remotes. */
export interface ForgeSettings extends Partial<Omit<ForgeLocation, 'forkOwner'>> {
  /** Accounts that cannot write, and whose reviews reach agents all the same. */
  reviewers: string[];
}

export type TrackerSettings = { label: string; poll: number } & (
  | { use: 'forge' }
  | { use: 'linear'; team: string; url?: string }
  /** `env` names the variables that hold its tokens. */
  | { use: 'command'; command: string[]; env: string[] }
);

export interface PullRequestSettings {
  per: 'story' | 'wave' | 'run';
  merge: 'never' | 'green' | 'approved';
  rounds: number;
  /** 0 if the repository has no CI. */
  waitForCi: number;
  poll: number;
}

export interface Hook extends SettingsCommand {
  timeout: number;
  /** Makes an `after-agent` hook a formatter of the story's files that match these. */
  files?: string[];
}

export interface AgentSettings {
  /** An adapter's name: `command` when only `command` was given. */
  use: string;
  /** The program and its first arguments, in place of the adapter's own. */
  command?: string[];
  model?: string;
  effort?: string;
  maxTurns?: number;
  args: string[];
  /** Further environment variables that the agent may see. */
  env: string[];
}

/** The agents for a role. A single agent is a panel of one; only judging roles can have more. */
export interface PanelSettings {
  members: AgentSettings[];
  /** How many must say yes. */
  quorum: number;
  /** Must confirm each blocking finding. */
  confirm?: AgentSettings;
}

export interface Stage {
  name: string;
  kind: 'write' | 'judge';
  /** The file with its prompt. */
  prompt: string;
  panel: PanelSettings;
}

export interface Check extends SettingsCommand {
  /** Runs only for changes that touch these; empty means always. */
  paths: string[];
  timeout: number;
  retries: number;
  exclusive: boolean;
  /** Globs of the reports and screenshots to keep with the evidence. */
  artefacts: string[];
  /** Runs only the test files that take the place of `{files}`. */
  forFiles?: string;
  /** Globs of the JUnit XML that it writes. */
  results?: string[];
}

export interface Limits {
  /** Reworks of a plan that its reviewer refuses. */
  planRounds: number;
  /** Times that the merge may send one story back. */
  bounces: number;
  /** Rounds of fix stories for one wave. */
  fixRounds: number;
  /** Rounds of planning for one goal. */
  goalRounds: number;
  /** How many levels deep a stuck story may be split. */
  splits: number;
  fileBytes: number;
  logBytes: number;
  notesBytes: number;
  /** History events after which the run continues as new. */
  historyEvents: number;
}

export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** A `url` of the form `$NAME` is read from the environment. */
export type Notifier =
  { kind: 'command'; run: string } | { kind: 'webhook'; url: string; format: 'json' | 'slack' | 'ntfy' };
