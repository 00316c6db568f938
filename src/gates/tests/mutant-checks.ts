import { oneLine } from '../../domain/text.ts';
import type { TestRun } from '../results/test-runs.ts';
import { roleOf } from '../test-changes/file-roles.ts';
import type { BreakingInput } from './breaking-input.ts';

/** For each check that is to meet the mutants: the run of it, whole or partial, that they repeat. */
export function runsToRepeat(input: BreakingInput): Map<TestRun, TestRun> {
  const { concerned, settings, evidence } = input;
  const checks = checksThatTest(input);
  if (checks.length === 0) evidence.notMeasured.push('No mutants were tried, since no check runs a test.');
  // If no test names the code, only the whole suite can tell whether any notices.
  const partialRuns = concerned.near.length > 0 ? concerned.partialRuns : new Map<TestRun, TestRun>();

  const repeated = new Map<TestRun, TestRun>();
  for (const run of checks) {
    const isUnconcerned = run.check.forFiles !== undefined && partialRuns.size > 0 && !partialRuns.has(run);
    if (isUnconcerned) continue;
    const usual = partialRuns.get(run) ?? run;
    const command = `\`${oneLine(usual.check.run, 300)}\``;
    if (input.budget.costOf([usual]) >= settings.proof.time) {
      const remedy = run.check.forFiles ? '' : ' Give the check a `forFiles`.';
      evidence.notMeasured.push(`${command} takes longer than proof.time, so it met no mutants.${remedy}`);
      continue;
    }
    if (usual !== run && (!run.tests || usual.tests?.length !== run.tests.length))
      evidence.notMeasured.push(`The mutants met only ${command}, and not the whole suite.`);
    repeated.set(run, usual);
  }
  return repeated;
}

/** A check with no results may as well be a linter. It is taken if it has `forFiles`, or some tests are unaccounted for. */
function checksThatTest({ runs, unmeasured, baseFiles, stackedPaths }: BreakingInput): TestRun[] {
  const known = runs.filter(({ tests, check }) => (tests ? tests.length > 0 : check.forFiles));
  const hasTests = [...baseFiles, ...stackedPaths].some((path) => roleOf(path) === 'test');
  const isAccountedFor = known.some(({ tests }) => !tests || unmeasured.size === 0);
  return isAccountedFor || !hasTests ? known : runs.filter((run) => known.includes(run) || !run.tests);
}
