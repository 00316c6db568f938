// Works out, before the story's checks have run, which whole runs the tests gate will ask for once they have passed.
import type { CheckResult } from '../domain/evidence.ts';
import type { PlannedRun } from './check-runner.ts';
import type { GateInput } from './gate-input.ts';
import { planBaseResults, type TestedInput } from './results/measure-tests.ts';
import {
  idsWithStatus,
  isInSuite,
  type ReportedTest,
  type TestRun,
  testRunsOf,
  testsOfRuns,
  withStatus,
} from './results/test-runs.ts';
import { findFilesConcerned, forFiles } from './results/tests-concerned.ts';
import type { Forecast, SideRun } from './side-runs.ts';
import { languageOf } from './source/languages.ts';
import type { Suite } from './source/read-tests.ts';
import { areSelfContained } from './source/self-contained.ts';
import { isNamedAsTest } from './test-changes/file-roles.ts';
import { readSuiteChanges } from './test-changes/read-suites.ts';
import { planBaseTests } from './tests/base-tests.ts';
import { needsCanary } from './tests/canary.ts';
import { planFalsified } from './tests/falsified-runs.ts';
import { planNewTestsOnBase } from './tests/new-tests-on-base.ts';

/** The checks themselves, the base's results, the base's tests, the canary, and the new tests on the base. */
const MOST_AT_ONCE = 5;
const NOTHING: Forecast = { runs: [], aloneMs: new Map() };

export async function foreseeRuns(input: GateInput): Promise<Forecast> {
  const { settings, configured, runner, work } = input;
  // Only a retry can show that a red check was not the side runs' doing.
  const mayShare = configured.every(({ exclusive, retries }) => !exclusive && retries > 0);
  if (settings.checkConcurrency === 1 || !mayShare) return NOTHING;

  const [onBase = [], atStart = []] = await Promise.all(
    [work.base, runner.runBase].map((commit) => knownRuns(input, commit)),
  );
  const runOf = (runs: TestRun[], run: string): TestRun | undefined =>
    runs.find(({ check }) => check.run === run);
  const baseRuns = configured.flatMap(({ run }) => runOf(onBase, run) ?? runOf(atStart, run) ?? []);
  // The base was proved beside its own side runs, whereas the run's start was proved alone.
  const aloneMs = new Map(
    baseRuns.map((run) => [run.check.run, (runOf(atStart, run.check.run) ?? run).result.durationMs]),
  );
  const hasTime = baseRuns.every(({ check, result }) => result.durationMs * MOST_AT_ONCE < check.timeout);
  if (baseRuns.length < configured.length || !hasTime) return NOTHING;

  const expected = await expectedInput(input, baseRuns);
  const baseResults = planBaseResults(input, baseRuns);
  const isKnown = baseResults.checks.every(({ run }) => runOf(onBase, run));
  const planned = [
    isKnown ? undefined : baseResults,
    await planBaseTests(expected),
    ...(await runsMeantToFail(expected)),
  ];
  // A run of a few files is not worth a further worktree.
  const isWhole = ({ checks }: PlannedRun): boolean => checks.some(({ run }) => aloneMs.has(run));
  return { runs: planned.flatMap((run) => (run && isWhole(run) ? run : [])), aloneMs };
}

async function knownRuns(input: GateInput, commit: string): Promise<TestRun[]> {
  const { runner, configured: checks } = input;
  return testRunsOf(input, checks, await runner.check('known', { commit, checks, onlyKnown: true }));
}

/** Each check is expected to run what it ran on the base, and the story's test files in the same language. */
async function expectedInput(input: GateInput, baseRuns: TestRun[]): Promise<TestedInput> {
  const suites = await readSuiteChanges(input.change, input.testChanges);
  const own = suites.after.filter(({ path, tests }) => tests.length > 0 || isNamedAsTest(path));
  const runs = baseRuns.map(({ check, result, tests }): TestRun => {
    const taken = own.filter(({ path }) =>
      tests?.some(({ file }) => file === undefined || languageOf(file) === languageOf(path)),
    );
    return {
      check,
      result: { ...result, durationMs: result.durationMs * MOST_AT_ONCE },
      tests: tests && [...tests, ...taken.map(placeholderFor)],
    };
  });
  return { ...input, suites, runs, baseRuns };
}

function placeholderFor({ path }: Suite): ReportedTest {
  return { file: path, names: [], status: 'passed', id: path };
}

async function runsMeantToFail(expected: TestedInput): Promise<SideRun[]> {
  const { runs, suites, settings, story, testChanges } = expected;
  const withTests = runs.filter(({ tests }) => tests);
  const changesHarness = testChanges.some(({ role }) => role === 'harness');
  if (withTests.every(({ check }) => check.forFiles && !changesHarness)) return [];

  const { near, others } = await findFilesConcerned(expected);
  const files = [...near, ...others];
  // A test that fails for want of a port would pass for one whose assertions work.
  if (
    !(await areSelfContained(
      expected,
      files.map(({ path }) => path),
    ))
  )
    return [];
  const partialRuns = new Map(
    runs.flatMap((run) => {
      const check = forFiles(run, files);
      return check ? [[run, { ...run, check }] as const] : [];
    }),
  );
  const input = { ...expected, concerned: { near, others, partialRuns } };
  // The source does not show every test, but a new file is sure to bring some.
  const grown = [...suites.added, ...suites.after.filter(({ path }) => !expected.baseFiles.has(path))];
  const runsNewTests = ({ tests = [] }: TestRun): boolean =>
    grown.some(({ path }) => tests.some(({ id }) => id === path));
  const hasCanary = settings.proof.time > 0 && needsCanary(input);
  const hasNewTests = input.wantsNotes && story.reproduce.length === 0 && runs.some(runsNewTests);
  const canary = hasCanary ? (await planFalsified(input, 'after', files)).planned : undefined;
  const newTests = hasNewTests ? await planNewTestsOnBase(input, runsNewTests) : undefined;
  return [
    canary && {
      ...canary,
      failsAsMeant: (results: CheckResult[]) => failsOnlyIn(files, expected, canary, results),
    },
    // It gives QA a note, and no verdict.
    newTests && { ...newTests, failsAsMeant: () => Promise.resolve(true) },
  ].filter((run) => run !== undefined);
}

/** Whether tests of these files ran, and every other test that passed on the base has passed again. */
async function failsOnlyIn(
  files: Suite[],
  input: TestedInput,
  { checks }: PlannedRun,
  results: CheckResult[],
): Promise<boolean> {
  const isInFiles = (test: ReportedTest): boolean => files.some((suite) => isInSuite(test, suite));
  const tests = testsOfRuns(await testRunsOf(input, checks, results));
  const passing = idsWithStatus('passed', tests);
  const baseRuns = input.baseRuns.filter(({ check }) => checks.some(({ run }) => run === check.run));
  return (
    tests.some(isInFiles) &&
    withStatus('passed', testsOfRuns(baseRuns)).every((test) => isInFiles(test) || passing.has(test.id))
  );
}
