// A new test that also passes without the change does not show that the change works.
import { passed } from '../../domain/evidence.ts';
import type { PlannedRun } from '../check-runner.ts';
import {
  idsWithStatus,
  nameOfTest,
  runPlanned,
  type TestRun,
  testsOfRuns,
  withBuilds,
  withStatus,
} from '../results/test-runs.ts';
import { withStoryTests } from '../test-changes/swap-tests.ts';
import type { BreakingInput, ConcernedInput } from './breaking-input.ts';

/** The names of the story's new tests that pass on the base's code. */
export async function newTestsPassingOnBase(input: BreakingInput): Promise<string[]> {
  const { story, suites } = input;
  const added = withStatus('passed', input.added);
  const written = suites.added.filter(({ path }) => input.unmeasured.has(path));
  // `Reproduce` has shown that a test fails on the base.
  if (story.reproduce.length > 0 || added.length + written.length === 0) return [];
  const runsThem = ({ tests }: TestRun): boolean =>
    written.length > 0 || (tests ?? []).some(({ id }) => added.some((test) => test.id === id));
  const runs = await runPlanned(input, await planNewTestsOnBase(input, runsThem));
  const passing = idsWithStatus('passed', testsOfRuns(runs));
  const isGreen = runs.length > 0 && runs.every(({ result }) => passed(result));
  return [
    ...added.filter(({ id }) => passing.has(id)).map((test) => `"${nameOfTest(test)}"`),
    ...(isGreen ? written.map(({ path, name }) => `${path}: "${name}"`) : []),
  ];
}

/** The story's test files on the base's code, with the checks that run its new tests. */
export async function planNewTestsOnBase(
  input: ConcernedInput,
  runsThem: (run: TestRun) => boolean,
): Promise<PlannedRun> {
  const checks = withBuilds(input.runs, (run) => {
    const { check } = input.concerned.partialRuns.get(run) ?? run;
    return runsThem(run) ? { ...check, retries: 0, artefacts: [] } : undefined;
  });
  return { name: 'new-tests', commit: await withStoryTests(input), checks };
}
