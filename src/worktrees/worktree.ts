import type { CheckResult } from '../domain/evidence.ts';
import type { Check } from '../domain/settings.ts';

/** Where a step keeps its jobs. The same folder finds the same jobs again after a crash. */
export interface JobScope {
  folder: string;
  /** Raised by the workflow after a fault of the machine's, so that a failed set-up gets a new job. */
  tries: number;
  /** Stops the watching, never the job. */
  signal: AbortSignal;
}

/** Set-up failed. That is the machine's fault, unless the story changed what set-up reads. */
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
  /** Makes it a clean checkout of the commit, with `copy` and `setup` done. It discards whatever was there. */
  prepare(commit: string, base: string, scope: JobScope): Promise<void>;
  /** Stores its files as a tree, without ignored, copied and set-up's own files, whatever the agent did to git. */
  snapshot(): Promise<string>;
}

/**
 * A repository's pooled worktrees. A holder is a path-like name such as `EPOCH/story-S1` or `EPOCH/story-S1/4`;
 * leases are on disk, so asking again after a crash gives the same worktree.
 */
export interface Worktrees {
  /** A worktree for an agent, at once. It is the one at `prefer` if that is free. */
  lease(holder: string, prefer?: string): Promise<Worktree>;
  /** Gives back what this holder, and every holder below it, has. */
  release(holder: string): Promise<void>;
  /** Runs commands on a commit, in a worktree that no agent has touched. */
  check(request: CheckRequest): Promise<CheckResult[]>;
  /** Runs `teardown` in every free worktree that needs it, and ends what their set-up left running. */
  tearDown(scope: JobScope): Promise<void>;
}

export interface CheckRequest {
  holder: string;
  scope: JobScope;
  /** Stories share `checkConcurrency` worktrees and wait for one; the merge never waits for them. */
  lane: 'story' | 'merge';
  commit: string;
  /** For `TIDEMILL_BASE`. */
  base: string;
  /** Run in order, up to the first that does not pass unless `all` is set. */
  checks: CheckCommand[];
  all?: boolean;
}

export interface CheckCommand extends Omit<Check, 'paths'> {
  purpose?: string;
  /** For hooks: written to stdin. */
  input?: string;
  /** For commands whose output matters, or that depend on more than the tree: never taken from the cache. */
  uncached?: boolean;
}
