import { passed, type Rejection } from '../../domain/evidence.ts';
import { inline, oneLine } from '../../domain/text.ts';
import type { TestedInput } from '../results/measure-tests.ts';
import {
  idsWithStatus,
  nameOfTest,
  type ReportedTest,
  sourceOfTest,
  type TestRun,
  testsOfRuns,
  withStatus,
} from '../results/test-runs.ts';
import { assertionLosses } from '../source/assertion-losses.ts';
import type { Suite, Test } from '../source/read-tests.ts';
import { isProse } from '../test-changes/file-roles.ts';
import { suiteOf } from '../test-changes/read-suites.ts';
import type { BreakingInput } from './breaking-input.ts';
import { runFalsified } from './falsified-runs.ts';
import { rejectTests, type TestFinding } from './findings.ts';

const REMEDY =
  'Nothing that the code or the tests do may catch, replace or skip an assertion, or set the exit code. ' +
  'Take out whatever does.';

/**
 * Makes assertions false, to see that the tests can still fail with the story's code loaded. An old test that
 * passes even so counts against the story only if the same makes it fail on the base.
 */
export async function canary(input: BreakingInput): Promise<Rejection | undefined> {
  const { concerned, evidence } = input;
  if (!needsCanary(input)) return undefined;
  const files = [...concerned.near, ...concerned.others];
  const { runs, falsified } = await runFalsified(input, 'after', files);
  const withFailures = runs.filter(({ tests }) => withStatus('failed', tests).length > 0);
  const hiding = runs.filter(hidesFailures);
  evidence.canary = withFailures.length > hiding.length;

  const hollowed = hollowedTests(input);
  const shouldFail = (test: ReportedTest): boolean => {
    const source = sourceOfTest(test, files);
    return (
      source !== undefined &&
      (falsified.has(source) || hollowed.has(source) || isComputed(source, files, falsified))
    );
  };
  const added = new Set(input.added.map(({ id }) => id));
  const passing = withStatus('passed', testsOfRuns(runs));
  const fresh = passing.filter((test) => added.has(test.id) && shouldFail(test));
  // Which tests reach a helper's assertions is not known, but if none has failed, any is suspect.
  const old = passing.filter(
    (test) => !added.has(test.id) && (withFailures.length === 0 || shouldFail(test)),
  );
  const failing = new Set(withStatus('failed', testsOfRuns(runs)).map((test) => sourceOfTest(test, files)));
  const cannotFail = (test: ReportedTest): boolean => {
    const source = sourceOfTest(test, files);
    return source?.isLiteral === true && source.assertions.length === 1 && !failing.has(source);
  };
  const findings = [
    ...(old.length > 0 || hiding.length > 0 ? await notSoOnBase(input, files, old, hiding) : []),
    ...fresh
      .filter((test) => !evidence.canary || cannotFail(test))
      .map((test) => findingOf(input, files, test, 'excuse')),
  ];
  if (fresh.length > 0)
    evidence.notes.push(
      `These new tests still pass when their last assertion is made false: ${inline(fresh.map(nameOfTest))}`,
    );
  if (!evidence.canary)
    evidence.notMeasured.push(
      falsified.size === 0
        ? 'No canary was tried: the tests concerned have no assertion that Tidemill can make false.'
        : 'The canary did not show that a false assertion turns the checks red.',
    );
  return rejectTests(input, 'canary', {
    problem: 'Tests cannot fail with this change',
    findings,
    remedy: REMEDY,
  });
}

export function needsCanary({ runs, change }: TestedInput): boolean {
  return runs.some(({ tests }) => tests?.length) && !change.files.every(({ path }) => isProse(path));
}

async function notSoOnBase(
  input: BreakingInput,
  files: Suite[],
  survivors: ReportedTest[],
  hiding: TestRun[],
): Promise<TestFinding[]> {
  const { suites, formerIds, change } = input;
  const unchanged = files.filter((suite) => !suites.after.includes(suite));
  const old = await Promise.all(
    unchanged.map(async ({ path }) => suiteOf(path, String((await change.before(path)) ?? ''))),
  );
  const { runs } = await runFalsified(input, 'before', [...old, ...suites.before]);
  const failed = idsWithStatus('failed', testsOfRuns(runs));
  return [
    ...survivors
      .filter(({ id }) => failed.has(formerIds.get(id) ?? id))
      .map((test) => findingOf(input, files, test, 'removes')),
    ...(runs.some(hidesFailures) ? [] : hiding).map(({ check }): TestFinding => ({
      file: '',
      text: `\`${oneLine(check.run, 120)}\` stays green although tests fail`,
      needs: 'person',
    })),
  ];
}

function hidesFailures({ result, tests }: TestRun): boolean {
  return passed(result) && withStatus('failed', tests).length > 0;
}

/** A planner sees no code, so it cannot excuse what the code does to a test that the story has not touched. */
function findingOf(
  { testChanges }: BreakingInput,
  files: Suite[],
  test: ReportedTest,
  needs: TestFinding['needs'],
): TestFinding {
  const file = sourceOfTest(test, files)?.path ?? '';
  const text = `${file}: "${nameOfTest(test)}" passes although its assertion was made false`;
  return { file, text, needs: testChanges.some(({ path }) => path === file) ? needs : 'person' };
}

/** Tests whose assertions are still in the source, but no longer in them. */
function hollowedTests({ suites }: BreakingInput): Set<Test> {
  const known = new Set(assertionLosses(suites).map(({ test }) => test));
  const pairs = [...suites.successors].filter(
    ([old, now]) =>
      old.isLiteral && !known.has(old) && old.assertions.length > 0 && now.assertions.length === 0,
  );
  return new Set(pairs.map(([, now]) => now));
}

/** A result with a computed name comes from one of the file's tests that have such names. */
function isComputed(source: Test, files: Suite[], falsified: Set<Test>): boolean {
  return files.some(
    ({ rest, tests }) => rest === source && tests.some((test) => !test.isLiteral && falsified.has(test)),
  );
}
