import type { Rejection } from '../../domain/evidence.ts';
import { inline } from '../../domain/text.ts';
import { without } from '../multiset.ts';
import type { MeasuredInput } from '../results/measure-tests.ts';
import {
  idOfTest,
  nameOfTest,
  type ReportedTest,
  runTests,
  sourceOfTest,
  testsOfRuns,
  withStatus,
} from '../results/test-runs.ts';
import { type AssertionLoss, assertionLosses } from '../source/assertion-losses.ts';
import { newSkips, type Suite, type Test, withTheRest } from '../source/read-tests.ts';
import { writtenValues } from '../source/tables.ts';
import { isNamedAsTest } from '../test-changes/file-roles.ts';
import { permissionFor } from '../test-changes/permissions.ts';
import { withBaseTests } from '../test-changes/swap-tests.ts';
import { isPermitted, rejectTests, type TestFinding } from './findings.ts';

type LostTest = MeasuredInput['lost'][number] & TestFinding;

const NEEDS: Record<AssertionLoss['kind'], TestFinding['needs']> = {
  removed: 'removes',
  merged: 'removes-or-excuse',
  weakened: 'declaration',
};
const FATES = { skipped: 'is skipped', failed: 'fails, although the check is green', passed: '' };

/** Tests that passed on the base and no longer do, and assertions that are gone. A move or a new name is neither. */
export async function removedTests(input: MeasuredInput): Promise<Rejection | undefined> {
  const { evidence } = input;
  const losses = new Map(assertionLosses(input.suites).map((loss) => [loss.test, loss]));
  const lost = await onlyStable(
    input,
    input.lost.map((each) => findingOf(input, each, losses)),
  );
  if (evidence.tests)
    evidence.tests.removed = lost.filter(({ now }) => !now).map(({ test }) => nameOfTest(test));

  const inSource = [...inTheSource(input, losses), ...shrunkTables(input)];
  const findings = [...(await notDueToPermitted(input, lost)), ...inSource];
  const rejection = await rejectTests(input, 'removed-tests', {
    problem: 'Tests were removed or switched off',
    findings,
  });
  const permitted = [...lost, ...inSource].filter(
    (each) => !findings.includes(each) || isPermitted(input, 'removed-tests', each),
  );
  if (!rejection && permitted.length > 0) {
    const list = inline(permitted.map(({ text }) => text));
    evidence.flags.push(`Tests were removed or loosened with permission: ${list}`);
    evidence.notes.push(`Make sure that the story needs these tests to be removed or loosened: ${list}`);
  }
  return rejection;
}

function findingOf(
  { suites }: MeasuredInput,
  lost: MeasuredInput['lost'][number],
  losses: Map<Test, AssertionLoss>,
): LostTest {
  const { test, now } = lost;
  const source = sourceOfTest(test, suites.before);
  const file = source?.path ?? test.file ?? test.group ?? '';
  const hasMoved = source?.isLiteral && !suites.successors.has(source) && source.assertions.length > 0;
  const isMerged = !now && hasMoved && losses.get(source)?.kind !== 'removed';
  const text = `${file}: "${nameOfTest(test)}" ${now ? FATES[now.status] : 'no longer runs'}`;
  return { ...lost, file, text, needs: isMerged ? 'removes-or-excuse' : 'removes' };
}

/** A name may hold a time or a random value. Only a second run of the base can tell, so it is made only for a suspect. */
async function onlyStable(input: MeasuredInput, lost: LostTest[]): Promise<LostTest[]> {
  if (lost.every((each) => isPermitted(input, 'removed-tests', each))) return lost;
  const checks = input.baseRuns.map(({ check, tests }) => ({
    ...check,
    artefacts: [],
    uncached: tests !== undefined,
  }));
  const again = await runTests(input, 'base-results-again', input.work.base, checks);
  if (!again.some(({ tests }) => tests?.length)) return lost;
  const unstable = without(withStatus('passed', testsOfRuns(input.baseRuns)), testsOfRuns(again), idOfTest);
  if (unstable.length > 0)
    input.evidence.notMeasured.push(
      `These names differ between two runs of the base, so they were not compared: ${inline(unstable.map(nameOfTest), 3)}.`,
    );
  return lost.filter(({ test }) => !unstable.some(({ id }) => id === test.id));
}

/** A table or a runner's configuration can take tests out of other files. They come back when it is put back. */
async function notDueToPermitted(input: MeasuredInput, lost: LostTest[]): Promise<LostTest[]> {
  const permitted = input.testChanges.filter(({ path }) => permissionFor(input, path)?.removes);
  if (permitted.length === 0 || lost.every((each) => isPermitted(input, 'removed-tests', each))) return lost;
  const checks = input.baseRuns.map(({ check }) => ({ ...check, retries: 0, artefacts: [] }));
  const runs = await runTests(input, 'without-removals', await withBaseTests(input, permitted), checks);
  const back = new Set(testsOfRuns(runs).flatMap(({ id, status }) => (status === 'skipped' ? [] : id)));
  return lost.filter(({ test, now }) => now?.status === 'failed' || !back.has(test.id));
}

/** Results do not show assertions, and nothing at all of a file that has none. */
function inTheSource(input: MeasuredInput, losses: Map<Test, AssertionLoss>): TestFinding[] {
  const { suites, unmeasured, testChanges } = input;
  const sourcesOf = (tests: ReportedTest[]): Set<Test | undefined> =>
    new Set(tests.map((test) => sourceOfTest(test, suites.before)));
  const reported = sourcesOf(input.lost.map(({ test }) => test));
  const base = testsOfRuns(input.baseRuns);
  const [skipped, passed] = [sourcesOf(withStatus('skipped', base)), sourcesOf(withStatus('passed', base))];
  const deletedHelpers = testChanges.filter(({ role, status }) => role !== 'test' && status === 'deleted');

  const taken = withTheRest(suites.before).flatMap((test): TestFinding[] => {
    const { path: file, name } = test;
    const didNotRun = test.isLiteral && skipped.has(test) && !passed.has(test);
    if (reported.has(test) || didNotRun || deletedHelpers.some(({ path }) => path === file)) return [];
    const subject = name ? `${file}: "${name}"` : file;
    const loss = losses.get(test);
    if (unmeasured.has(file) && isGone(input, test, loss))
      return [{ file, text: `${subject} is gone`, needs: loss ? NEEDS[loss.kind] : 'removes' }];
    if (!loss) return [];
    const how = loss.kind === 'weakened' ? 'has a weaker assertion in place of' : 'has lost the assertion';
    return [
      {
        file,
        text: `${subject} ${how} ${inline(
          loss.lost.map(({ shown }) => shown),
          2,
        )}`,
        needs: NEEDS[loss.kind],
      },
    ];
  });
  const skips = newSkips(suites.before, suites.after).filter(({ path }) => unmeasured.has(path));
  return [
    ...taken,
    ...skips.map(({ path, line, marker }): TestFinding => ({
      file: path,
      text: `${path}:${line}: new \`${marker}\``,
      needs: 'removes',
    })),
  ];
}

function isGone({ suites }: MeasuredInput, test: Test, loss: AssertionLoss | undefined): boolean {
  const successor = suites.successors.get(test);
  const isScript =
    isNamedAsTest(test.path) && suites.before.some(({ rest, tests }) => rest === test && tests.length === 0);
  if (!test.name && !isScript) return false;
  // A runner that found `a.test.js` by its name will not find it as `a.js`.
  if (successor) return isNamedAsTest(test.path) && !isNamedAsTest(successor.path);
  return loss !== undefined || test.assertions.length === 0;
}

/** Rows may move to another file, or become tests of their own. */
function shrunkTables({ suites: { before, after }, testChanges }: MeasuredInput): TestFinding[] {
  const rowsOf = (suites: Suite[]): string[][] => suites.flatMap(({ rows }) => rows);
  const gone = new Set(without(rowsOf(before), rowsOf(after), String).map(String));
  const written = writtenValues(testChanges);
  return after.flatMap(({ path: file, rows }): TestFinding[] => {
    const old = rowsOf(before.filter(({ path }) => path === file));
    const [lost] = without(old, rows, String).filter(
      (row) => gone.has(String(row)) && !row.every((value) => written.has(value)),
    );
    if (!lost || rows.length >= old.length) return [];
    return [{ file, text: `${file} has lost rows of a table, such as ${inline(lost)}`, needs: 'removes' }];
  });
}
