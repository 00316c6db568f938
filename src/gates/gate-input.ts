import type { DeclaredTestChange } from '../domain/agent-reply.ts';
import type { Change, ChangedFile, Work } from '../domain/code-change.ts';
import type { CheckResult, Gate, Rejection, TestGate } from '../domain/evidence.ts';
import { normalisePath, pathMatcher } from '../domain/path-patterns.ts';
import type { Settings } from '../domain/settings.ts';
import type { Story } from '../domain/story.ts';
import type { TestEvidence } from '../domain/test-results.ts';
import type { Commits } from '../repository/git/types.ts';
import type { CheckCommand } from '../repository/worktrees/types.ts';
import type { CheckRunner } from './check-runner.ts';
import type { SideRuns } from './side-runs.ts';
import { isCode } from './test-changes/file-roles.ts';
import type { TestChange } from './test-changes/find-changes.ts';

export interface ProofRequest {
  story: Story;
  /** The story's whole change, with no tick. */
  work: Work;
  /** The same with its tick: exactly what would land on `work.base`. */
  stacked: string;
  settings: Settings;
  /** Further files that only Tidemill's user may change: prompt files, a stage's prompt. */
  pinnedFiles: string[];
  /** Test changes that a planner has declared. */
  changesTests: DeclaredTestChange[];
  /** Gates that a person waived for this very work. */
  waived: (Gate | TestGate)[];
  /** Set once a conflict was resolved: the work as it passed QA before. */
  beforeConflict?: Work;
  /** Whether QA will read the notes. Runs that only make notes are left out if not. */
  wantsNotes: boolean;
  commits: Commits;
  runner: CheckRunner;
}

export interface Proof extends TestEvidence {
  /** Absent if the work passed. */
  rejection?: Rejection;
  checks: CheckResult[];
  notes: string[];
  flags: string[];
}

/** A request with what every gate needs to know about it, and the evidence so far. */
export interface GateInput extends ProofRequest {
  change: Change;
  /** What differs in `stacked`, the tick included. */
  stackedPaths: string[];
  baseFiles: Set<string>;
  /** The settings' checks that apply, without the story's own. */
  configured: CheckCommand[];
  /** The criteria's checks and `Reproduce`, unless the settings run the same. */
  ownCommands: string[];
  testChanges: TestChange[];
  /** Changed code that only tests load, and that may be the product or a helper. */
  testOnlyCode: ChangedFile[];
  sideRuns: SideRuns;
  evidence: Omit<Proof, 'rejection'>;
}

/** `Allow` may hold globs; an entry of `Paths` allows a file only by naming it exactly. */
export function allowedBy({ allow, paths }: Story): (path: string) => boolean {
  const matches = pathMatcher(allow);
  return (path) => matches(path) || paths.map(normalisePath).includes(path);
}

export function presentFiles({ files }: Change): ChangedFile[] {
  return files.filter(({ status }) => status !== 'deleted');
}

const NOT_THE_PRODUCT =
  /(^|\/)(docs?|examples?|bench(es|marks?)?)\/|\.(config|d|min)\.\w+$|(^|\/)(setup\.py|build\.rs)$/;

/** The product's code that the story adds or changes. A Rust file is among it although it holds tests too. */
export function codeFiles({ change, testChanges }: GateInput): ChangedFile[] {
  const tests = new Set(
    testChanges.flatMap(({ path, role, mixed }) => (role === 'test' && mixed ? [] : path)),
  );
  return presentFiles(change).filter(
    ({ path }) => isCode(path) && !tests.has(path) && !NOT_THE_PRODUCT.test(path),
  );
}
