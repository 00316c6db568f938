// Which tests are the story's own, and whether they noticed a mutant.
import { passed } from '../../domain/evidence.ts';
import type { MeasuredInput } from '../results/measure-tests.ts';
import {
  idsWithStatus,
  isInSuite,
  type ReportedTest,
  sourceOfTest,
  type TestRun,
  testsOfRuns,
  withStatus,
} from '../results/test-runs.ts';
import { allAssertions, assertsNothing, type Suite } from '../source/read-tests.ts';

/** The first that holds of a mutant is its outcome. One that did not compile, or only crashed, is `unrunnable`. */
const OUTCOMES = ['noticed', 'noticed-by-others', 'unrunnable', 'unnoticed'] as const;
export type MutantOutcome = (typeof OUTCOMES)[number];

/** `usual` are the same commands' runs on the story's own code. */
export function outcomeOfMutant(input: MeasuredInput, runs: TestRun[], usual: TestRun[]): MutantOutcome {
  const outcomes = runs.flatMap(({ check, result, tests }): MutantOutcome[] => {
    const before = usual.find((run) => run.check.run === check.run);
    const passedBefore = idsWithStatus('passed', before?.tests);
    const failed = withStatus('failed', tests).filter(({ id }) => passedBefore.has(id));
    if (failed.length > 0) return failed.map((test) => outcomeOfFailure(input, test));
    if (passed(result)) return ['unnoticed'];
    const isVerdict = result.verdict === 'timeout' || (result.verdict === 'red' && !before?.tests);
    return [before && isVerdict ? 'noticed' : 'unrunnable'];
  });
  return OUTCOMES.find((outcome) => outcomes.includes(outcome)) ?? 'unrunnable';
}

/** The files that have gained tests or assertions, and met the mutants. */
export function filesWithNewTests(
  { added, suites, unmeasured, testChanges }: MeasuredInput,
  repeated: TestRun[],
): string[] {
  const met = withStatus('passed', testsOfRuns(repeated));
  const hasGained = (suite: Suite): boolean => {
    const old = suites.before.filter(({ path }) => path === suite.path);
    const isNewScript = old.length === 0 && /[._-](test|spec)\.\w+$/.test(suite.path);
    if (unmeasured.has(suite.path))
      return isNewScript || suites.added.some(({ path }) => path === suite.path);
    const own = met.filter((test) => isInSuite(test, suite));
    const hasMoreAssertions = old.length > 0 && allAssertions([suite]).length > allAssertions(old).length;
    return (
      own.some(({ id }) => added.some((test) => test.id === id)) || (own.length > 0 && hasMoreAssertions)
    );
  };
  const tests = new Set(testChanges.filter(({ role }) => role === 'test').map(({ path }) => path));
  return suites.after.filter((suite) => tests.has(suite.path) && hasGained(suite)).map(({ path }) => path);
}

function outcomeOfFailure({ suites, added }: MeasuredInput, test: ReportedTest): MutantOutcome {
  const source = sourceOfTest(test, suites.after);
  // A new test that asserts nothing fails when a mutant crashes, but not when the code gives a wrong answer.
  if (source && suites.added.includes(source)) return assertsNothing(source) ? 'unrunnable' : 'noticed';
  const [old] = [...suites.successors].find(([, now]) => now === source) ?? [];
  const isEdited =
    source &&
    (source.assertions.length !== old?.assertions.length ||
      [...source.words].some((word) => !old.words.has(word)));
  return isEdited || added.some(({ id }) => id === test.id) ? 'noticed' : 'noticed-by-others';
}
