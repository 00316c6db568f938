// The results of test runs, and the places in the source that they come from.
import { posix } from 'node:path';
import type { CheckResult } from '../../domain/evidence.ts';
import type { TestResult } from '../../domain/test-results.ts';
import { readTests } from '../../repository/test-runners/index.ts';
import type { CheckCommand, CheckRequest } from '../../repository/worktrees/types.ts';
import { type PlannedRun, runOnCommit } from '../check-runner.ts';
import type { GateInput } from '../gate-input.ts';
import { without } from '../multiset.ts';
import type { Suite, Test } from '../source/read-tests.ts';

export interface ReportedTest extends TestResult {
  /** Equal for the same test in another run. */
  id: string;
}

export interface TestRun {
  check: CheckCommand;
  result: CheckResult;
  /** Absent if the command gave no results. */
  tests?: ReportedTest[];
}

/** Runs every one of the commands, red or not. Gives nothing if set-up fails. */
export async function runTests(
  input: GateInput,
  name: string,
  commit: string,
  checks: CheckCommand[],
  options: Pick<CheckRequest, 'keepsBuild'> = {},
): Promise<TestRun[]> {
  if (checks.length === 0) return [];
  const { results } = await runOnCommit(input.runner, name, commit, checks, { ...options, all: true });
  return testRunsOf(input, checks, results);
}

export function runPlanned(input: GateInput, { name, commit, checks }: PlannedRun): Promise<TestRun[]> {
  return runTests(input, name, commit, checks);
}

export async function testRunsOf(
  { baseFiles, change }: GateInput,
  checks: CheckCommand[],
  results: CheckResult[],
): Promise<TestRun[]> {
  const changed = new Set(change.files.map(({ path }) => path));
  const reported = ({ file, group, names, status }: TestResult): ReportedTest => {
    const id = JSON.stringify([file, group, names]);
    // A test that was compiled first is reported in a file that git does not know.
    const isTracked = file === undefined || baseFiles.has(file) || changed.has(file);
    return isTracked ? { file, group, names, status, id } : { group: file, names, status, id };
  };
  const runs: TestRun[] = [];
  for (const check of checks) {
    const result = results.find(({ command }) => command === check.run);
    if (result) runs.push({ check, result, tests: (await readTests(result))?.map(reported) });
  }
  return runs;
}

/** Each test once, however many of the commands ran it. One that passed in any was not skipped. */
export function testsOfRuns(runs: TestRun[]): ReportedTest[] {
  const all = runs.reduce<ReportedTest[]>(
    (known, { tests = [] }) => [...known, ...without(tests, known, ({ id, status }) => id + status)],
    [],
  );
  const ran = runs.map(({ tests }) => idsWithStatus('passed', tests));
  const isSkippedWhereverItIs = (test: ReportedTest): boolean =>
    runs.every(({ tests }, index) => !ran[index]?.has(test.id) || tests?.includes(test));
  return all.filter((test) => test.status !== 'skipped' || isSkippedWhereverItIs(test));
}

export function withStatus(wanted: TestResult['status'], tests: ReportedTest[] = []): ReportedTest[] {
  return tests.filter(({ status }) => status === wanted);
}

export function idsWithStatus(wanted: TestResult['status'], tests?: ReportedTest[]): Set<string> {
  return new Set(withStatus(wanted, tests).map(idOfTest));
}

export function idOfTest({ id }: ReportedTest): string {
  return id;
}

/** The wanted commands, with the earlier ones whose files they may need. `commandOf` gives each wanted one. */
export function withBuilds(
  runs: TestRun[],
  commandOf: (run: TestRun) => CheckCommand | undefined,
): CheckCommand[] {
  const wanted = runs.map(commandOf);
  const last = wanted.findLastIndex(Boolean);
  return runs.flatMap(
    ({ check, result, tests }, index) =>
      wanted[index] ?? (index < last && result.leftFiles && !tests ? check : []),
  );
}

export function nameOfTest({ names }: TestResult): string {
  return names.join(' > ').replace(/ > (?=[[(])/g, '');
}

export function isInSuite(test: ReportedTest, suite: Suite): boolean {
  const { file, group = '' } = test;
  if (file !== undefined) return file === suite.path;
  if (suite.path.endsWith('.go'))
    return posix.normalize(group) === posix.dirname(suite.path) && declarationIn(test, suite) !== undefined;
  const stem = posix.parse(suite.path).name;
  const isNamesake = posix.parse(group).name === stem || group.split(/[.$]/).includes(stem);
  if (declarationIn(test, suite)) return true;
  const isQuoted = suite.tests.length === 0 && suite.strings.has(nameOfTest(test));
  return (isNamesake || isQuoted) && !suite.path.endsWith('.rs');
}

/** The test in the source that gave this result, or the rest of its file if the source does not name it. */
export function sourceOfTest(test: ReportedTest, suites: Suite[]): Test | undefined {
  const suite = suites.find((each) => isInSuite(test, each));
  return suite && (declarationIn(test, suite) ?? suite.rest);
}

function declarationIn({ names }: ReportedTest, { tests }: Suite): Test | undefined {
  for (const name of names.toReversed()) {
    const declared = tests.find((test) => test.isLiteral && test.name === name.trim());
    if (declared) return declared;
  }
  return undefined;
}
