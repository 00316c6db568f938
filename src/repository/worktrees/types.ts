import type { CheckResult } from '../../domain/evidence.ts';
import type { Omission } from '../../domain/omissions.ts';
import type { Address } from '../../domain/sandbox.ts';
import type { Check, Settings } from '../../domain/settings.ts';
import type { JobAccess } from '../../jobs/sandbox/types.ts';
import type { Repository } from '../git/types.ts';
import type { CloneFacts } from './dot-git.ts';
import type { WorktreeLease } from './leases.ts';
import type { AgentPool, WorktreeLocation } from './locations.ts';

/** What all the worktrees of one repository share. */
export interface WorktreeContext {
  home: string;
  /** The repository's folder in the home. */
  folder: string;
  repository: Repository;
  settings: Settings;
  /** For set-up, teardown and checks. */
  environment: Record<string, string>;
  /** Globs of untracked files that are never part of a snapshot. */
  toolFiles: string[];
  /** Those of the run's server, which no confined job may reach. */
  serverAddresses: () => Promise<Address[]>;
  /** Read once for each clone, so that it costs a prepare no git process. */
  factsOf: (gitDir: string) => Promise<CloneFacts>;
}

export interface PooledWorktree extends WorktreeLocation {
  lease: WorktreeLease;
}

/** A worktree whose lease the caller holds, with all that it takes to work there. */
export type LeasedWorktree = WorktreeContext & PooledWorktree;

/** Where a step keeps its jobs. The same folder finds the same jobs again after a crash. */
export interface JobScope {
  folder: string;
  /** Raised by the workflow after a fault of the machine's, so that a failed set-up gets a new job. */
  tries: number;
  /** Stops the watching, never the job. */
  signal: AbortSignal;
}

export class SetupFailure extends Error {
  override name = 'SetupFailure';

  constructor(
    readonly command: string,
    readonly output: string,
  ) {
    super(`Set-up failed: ${command}\n${output}`);
  }
}

export interface Worktree {
  path: string;
  /** `TIDEMILL_SLOT` and `TIDEMILL_PORT`. */
  variables: Record<string, string>;
  /** What any job of the step in this folder needs in order to work in it. */
  access: (step: string) => Promise<JobAccess>;
  /**
   * Makes it a clean checkout of the commit, with `copy` and `setup` done. It discards whatever was there.
   * If set-up fails it throws, but the files are in place and can be worked on.
   */
  prepare(commit: string, base: string, scope: JobScope): Promise<void>;
  /** Whether it still has the files that its holder left there. */
  isPrepared(): Promise<boolean>;
  /** Stores its tracked files as a tree. */
  snapshotTracked(): Promise<string>;
  /** Stores its files, without copied and set-up's own ones. `isWanted` lets a folder of dependencies count too. */
  takeWork(isWanted?: (folder: string) => boolean): Promise<TakenWork>;
}

export interface TakenWork {
  tree: string;
  omissions: Omission[];
  /** Commits in the clone that hold what the tree does not: omitted files, and all that the agent committed. */
  leftOut: string[];
}

/**
 * A repository's pooled worktrees. A holder is a path-like name such as `EPOCH/story-S1` or `EPOCH/story-S1/4`;
 * leases are on disk, so asking again after a crash gives the same worktree.
 */
export interface Worktrees {
  /** A worktree for an agent, at once. It is the one at `prefer` if that is free. */
  lease(holder: string, prefer?: string, pool?: AgentPool): Promise<Worktree>;
  /** Gives back what this holder, and every holder below it, has. */
  release(holder: string): Promise<void>;
  /** Runs commands on a commit, in a worktree that no agent has touched. */
  check(request: CheckRequest): Promise<CheckResult[]>;
  /** Runs `teardown` in every free worktree that needs it, and ends what their set-up left running. */
  tearDown(scope: JobScope): Promise<void>;
}

export interface PrepareRequest {
  commit: string;
  /** For `TIDEMILL_BASE`. */
  base: string;
  scope: JobScope;
  /** Sets the worktree up from scratch, even if its set-up still holds. */
  setUpAgain?: boolean;
  /** Keeps what cargo has built there, if the same step was the last to use the worktree. */
  keepsBuild?: boolean;
}

export interface CheckRequest extends PrepareRequest {
  holder: string;
  /** Stories share `checkConcurrency` worktrees and wait for one; the merge never waits for them. */
  lane: 'story' | 'merge';
  /** Run in order, up to the first that does not pass unless `all` is set. */
  checks: CheckCommand[];
  all?: boolean;
  /** Runs nothing, and gives the results of those that have passed on this tree before. */
  onlyKnown?: boolean;
  /** Awaited before a red command runs again. */
  beforeRetry?: () => Promise<void>;
  /** Says that nobody needs the answer any more. Unlike the scope's signal, it ends the check's job. */
  withdrawn?: AbortSignal;
}

export interface CheckCommand extends Omit<Check, 'paths'> {
  purpose?: string;
  /** For a story's own commands: if it starts a test runner, it is green only if a test ran. */
  needsTests?: boolean;
  /** For hooks: written to stdin. */
  input?: string;
  /** For commands whose output matters, or that depend on more than the tree: never taken from the cache. */
  uncached?: boolean;
}
