import { posix } from 'node:path';
import { passed } from '../../domain/evidence.ts';
import { inline } from '../../domain/text.ts';
import type { PlannedRun } from '../check-runner.ts';
import type { GateInput } from '../gate-input.ts';
import { without } from '../multiset.ts';
import { checksFor, storyCommand } from '../select-checks.ts';
import type { SuiteChanges } from '../source/compare-tests.ts';
import { valuesIn } from '../source/expressions.ts';
import { languageOf } from '../source/languages.ts';
import type { Suite } from '../source/read-tests.ts';
import { writtenValues } from '../source/tables.ts';
import { roleOf } from '../test-changes/file-roles.ts';
import { readSuiteChanges, suiteOf } from '../test-changes/read-suites.ts';
import { compareResults, type ResultChanges } from './compare-results.ts';
import {
  idOfTest,
  idsWithStatus,
  isInSuite,
  nameOfTest,
  type ReportedTest,
  runPlanned,
  type TestRun,
  testRunsOf,
  testsOfRuns,
  withBuilds,
  withStatus,
} from './test-runs.ts';

/** A change with its runs of the checks, as they went or as they are expected to go. */
export interface TestedInput extends GateInput {
  suites: SuiteChanges;
  /** The settings' checks, and then those of the story's own commands that run further tests. */
  runs: TestRun[];
  baseRuns: TestRun[];
}

/** A change whose checks are green, with what they and its source say of its tests. */
export interface MeasuredInput extends TestedInput, ResultChanges {
  tests: ReportedTest[];
  /** The changed test files of which results say nothing, so that only their text can. */
  unmeasured: Set<string>;
}

const MOST_NEIGHBOURS = 5;

export async function measureTests(input: GateInput): Promise<MeasuredInput> {
  const { settings, stackedPaths, story, configured, evidence } = input;
  const checks = checksFor(settings, stackedPaths, [story]);
  const reproduce = story.reproduce.filter((run) => !checks.some((check) => check.run === run));
  const commands = [...checks, ...reproduce.map((run) => storyCommand(settings, run, 'Reproduce'))];
  const green = evidence.checks.filter((result) => passed(result) && result.commit === input.stacked);
  const allRuns = await testRunsOf(input, commands, green);
  const suites = await readSuiteChanges(input.change, input.testChanges);

  const checkRuns = allRuns.slice(0, configured.length);
  const ofChecks = testsOfRuns(checkRuns);
  const known = idsWithStatus('passed', ofChecks);
  const runsMore = ({ tests }: TestRun): boolean =>
    withStatus('passed', tests).some(({ id }) => !known.has(id));
  const runs = [...checkRuns, ...allRuns.slice(configured.length).filter(runsMore)];
  const baseRuns = await runPlanned(input, planBaseResults(input, checkRuns));

  const [base, tests] = [testsOfRuns(baseRuns), testsOfRuns(runs)];
  const changes = compareResults(base, ofChecks, suites, lostValues(input));
  const isNew = (test: ReportedTest): boolean => suites.added.some(({ name }) => test.names.includes(name));
  const added = [...changes.added, ...without(tests, ofChecks, idOfTest).filter(isNew)];
  const unmeasured = await unmeasuredFiles(input, suites, [...base, ...tests]);

  if ([...allRuns, ...baseRuns].some((run) => run.tests)) {
    const skipped = withStatus('skipped', [...added, ...changes.lost.flatMap(({ now }) => now ?? [])]);
    evidence.tests = {
      passed: withStatus('passed', tests).length,
      added: withStatus('passed', added).map(nameOfTest),
      removed: [],
      skipped: skipped.map(nameOfTest),
    };
    if (unmeasured.size > 0)
      evidence.notMeasured.push(
        `No check gave results for ${inline([...unmeasured])}, so only the text was compared.`,
      );
  } else
    evidence.notMeasured.push(
      "No check gave each test's result, so only the text of the tests was compared.",
    );
  return { ...input, ...changes, added, suites, runs, tests, baseRuns, unmeasured };
}

/** The run that proved the base has its results, unless the check was skipped there or depends on a base of its own. */
export function planBaseResults({ runner, work }: GateInput, checkRuns: TestRun[]): PlannedRun {
  const isKnown = (run: string): boolean =>
    !run.includes('TIDEMILL_BASE') &&
    runner.passedOnBase.some((each) => each.run === run && each.paths.length === 0);
  const checks = withBuilds(checkRuns, ({ check, tests }) =>
    (tests ?? isKnown(check.run)) ? check : undefined,
  );
  return { name: 'base-results', commit: work.base, checks };
}

function lostValues({ testChanges }: GateInput): Map<string, string[]> {
  const written = writtenValues(testChanges);
  const guarded = testChanges.filter(({ permission }) => !permission);
  return new Map(
    guarded.map(({ path, removed }) => [
      path,
      valuesIn(removed.join('\n')).filter((value) => !written.has(value)),
    ]),
  );
}

/** A new file is expected to give results if the old tests nearest to it do. */
async function unmeasuredFiles(
  input: GateInput,
  { before, after }: SuiteChanges,
  tests: ReportedTest[],
): Promise<Set<string>> {
  const hasResults = (suite: Suite): boolean => tests.some((test) => isInSuite(test, suite));
  const unmeasured = new Set<string>();
  for (const { path } of input.testChanges.filter(({ role }) => role === 'test')) {
    const versions = [...before, ...after].filter((suite) => suite.path === path);
    if (versions.some(hasResults)) continue;
    const language = languageOf(path);
    const isSpoken = tests.some(({ file }) =>
      file ? languageOf(file) === language : !/\.(sh|bash|bats)$/.test(path),
    );
    const old = before.filter((suite) => suite.path === path && suite.tests.length > 0);
    const nearest = old.length > 0 || !isSpoken ? old : await neighboursOf(input, path);
    if (!isSpoken || (nearest.length > 0 && !nearest.some(hasResults))) unmeasured.add(path);
  }
  return unmeasured;
}

async function neighboursOf({ baseFiles, change }: GateInput, path: string): Promise<Suite[]> {
  const [folder, extension] = [posix.dirname(path), posix.extname(path)];
  const suites: Suite[] = [];
  for (const other of baseFiles) {
    if (!other.endsWith(extension) || posix.dirname(other) !== folder || roleOf(other) !== 'test') continue;
    const suite = suiteOf(other, String(await change.before(other)));
    if (suite.tests.length > 0 && suites.push(suite) === MOST_NEIGHBOURS) break;
  }
  return suites;
}
