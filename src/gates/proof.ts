import type { Work } from '../domain/change.ts';
import type { CheckResult, Gate, Rejection } from '../domain/evidence.ts';
import type { Settings } from '../domain/settings.ts';
import type { Story } from '../domain/story.ts';
import type { Commits } from '../git/repository.ts';
import type { CheckCommand } from '../worktrees/worktree.ts';

export interface ProofRequest {
  story: Story;
  /** The story's whole change, with no tick. */
  work: Work;
  /** The same with its tick: exactly what would land on `work.base`. */
  stacked: string;
  settings: Settings;
  /** Further files that only Tidemill's user may change: prompt files, a stage's prompt. */
  pinnedFiles: string[];
  /** Test changes that the plan declared beforehand. */
  changesTests: { file: string; why: string }[];
  /** Gates that a person waived for this very work. */
  waived: Gate[];
  /** Set once a conflict was resolved: the work as it passed QA before. */
  beforeConflict?: Work;
  /** Whether QA will read the notes. Runs that only make notes are left out if not. */
  wantsNotes: boolean;
  commits: Commits;
  /** Runs commands in a clean worktree. `name` keeps one run's jobs apart from another's. Throws `SetupFailure`. */
  check(name: string, commit: string, checks: CheckCommand[]): Promise<CheckResult[]>;
}

export interface Proof {
  /** Absent if the work passed. */
  rejection?: Rejection;
  checks: CheckResult[];
  notes: string[];
  flags: string[];
}
