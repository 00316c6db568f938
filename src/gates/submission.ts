import type { Change, ChangedFile } from '../domain/change.ts';
import { passed, type CheckResult } from '../domain/evidence.ts';
import { normalisePath, pathMatcher } from '../domain/paths.ts';
import type { Story } from '../domain/story.ts';
import { SetupFailure, type CheckCommand } from '../worktrees/worktree.ts';
import { checksFor } from './checks.ts';
import type { Proof, ProofRequest } from './proof.ts';
import { findTestChanges, type TestChange } from './tampering/changes.ts';

/** A request with what every gate needs to know about it, and the evidence so far. */
export interface Submission extends ProofRequest {
  change: Change;
  /** What differs in `stacked`, the tick included. */
  stackedPaths: string[];
  baseFiles: Set<string>;
  /** The settings' checks that apply, without the story's own. */
  configured: CheckCommand[];
  /** The criteria's checks and `Reproduce`, unless the settings run the same. */
  ownCommands: string[];
  testChanges: TestChange[];
  evidence: Omit<Proof, 'rejection'>;
}

export async function examine(request: ProofRequest): Promise<Submission> {
  const { commits, work, stacked, settings, story, changesTests } = request;
  const [change, stackedPaths, listing] = await Promise.all([
    commits.change(work.base, work.commit),
    commits.changedPaths(work.base, stacked),
    commits.listFiles(work.base),
  ]);
  const baseFiles = new Set(listing.map(({ path }) => path));
  const configured = checksFor(settings, stackedPaths, []);
  const commands = configured.map(({ run }) => run);
  const own = new Set([...story.criteria.flatMap(({ check }) => check ?? []), ...story.reproduce]);
  const ownCommands = [...own].filter((run) => !commands.includes(run));
  const allowed = allowedBy(story);
  const testChanges = await findTestChanges({
    change,
    baseFiles,
    commands,
    ownCommands,
    permission(path) {
      if (allowed(path)) return 'the story allows it';
      const declared = changesTests.find(({ file }) => normalisePath(file) === path);
      return declared && `the plan declared it: ${declared.why}`;
    },
  });
  const evidence = { checks: [], notes: [], flags: [] };
  return { ...request, change, stackedPaths, baseFiles, configured, ownCommands, testChanges, evidence };
}

/** `Allow` may hold globs; an entry of `Paths` allows a file only by naming it exactly. */
export function allowedBy({ allow, paths }: Story): (path: string) => boolean {
  const matches = pathMatcher(allow);
  return (path) => matches(path) || paths.map(normalisePath).includes(path);
}

export function presentFiles({ files }: Change): ChangedFile[] {
  return files.filter(({ status }) => status !== 'deleted');
}

export interface Trial {
  results: CheckResult[];
  failure?: Pick<CheckResult, 'command' | 'output'> & { during: 'set-up' | 'check' };
}

/** Runs commands on a commit that a gate put together. If its set-up fails, the machine is not to blame. */
export async function tryOut(
  submission: Submission,
  name: string,
  commit: string,
  checks: CheckCommand[],
): Promise<Trial> {
  try {
    const results = await submission.check(name, commit, checks);
    const red = results.find((result) => !passed(result));
    return { results, failure: red && { ...red, during: 'check' } };
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return { results: [], failure: { command: error.command, output: error.output, during: 'set-up' } };
  }
}
