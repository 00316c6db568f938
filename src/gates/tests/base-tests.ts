import type { ChangedFile } from '../../domain/code-change.ts';
import type { CheckResult, Rejection } from '../../domain/evidence.ts';
import type { CheckCommand } from '../../repository/worktrees/types.ts';
import { ruleOutMachine } from '../blame.ts';
import { type CommandFailure, type CommandResults, type PlannedRun, runOnCommit } from '../check-runner.ts';
import type { GateInput } from '../gate-input.ts';
import { isManifest } from '../manifests.ts';
import { without } from '../multiset.ts';
import { commandBlock } from '../rejections.ts';
import type { MeasuredInput, TestedInput } from '../results/measure-tests.ts';
import {
  idOfTest,
  idsWithStatus,
  sourceOfTest,
  testRunsOf,
  testsOfRuns,
  withStatus,
} from '../results/test-runs.ts';
import { assertionLosses } from '../source/assertion-losses.ts';
import { testsInSuites } from '../source/read-tests.ts';
import { changesToUndo } from '../test-changes/changes-to-undo.ts';
import { isNamedAsChecker } from '../test-changes/checker-files.ts';
import { roleOf } from '../test-changes/file-roles.ts';
import type { TestChange } from '../test-changes/find-changes.ts';
import { withBaseTests } from '../test-changes/swap-tests.ts';
import { rejectTests, undeclaredChange } from './findings.ts';
import { narrowBaseTests, type NarrowedCheck } from './narrow-base-tests.ts';

const WHOLE = 'base-tests';
const IN_PART = 'base-tests-in-part';
const COVERAGE_SHORTFALL = /coverage.*(threshold|not (met|reached)|below|minimum)|fail[-_]under/i;

/** The new code must also pass the checks as they were before the story touched them. */
export async function baseTests(input: MeasuredInput): Promise<Rejection | undefined> {
  if (input.configured.length === 0) return undefined;
  const toUndo = await changesToUndo(input);
  if (await passesWithFewerFiles(input, toUndo)) return undefined;
  // A script that a check runs may be the product. Putting it back along with a weakened test would hide its fault.
  const testsAlone = toUndo.some(mayBeProduct)
    ? toUndo.filter((file) => file.status !== 'added' && !mayBeProduct(file))
    : [];
  return (
    (await rejectionWithout(input, WHOLE, toUndo)) ??
    (await rejectionWithout(input, 'base-tests-alone', testsAlone))
  );
}

/** What `baseTests` runs first, if the checks go as expected. */
export async function planBaseTests(input: TestedInput): Promise<PlannedRun | undefined> {
  const toUndo = await changesToUndo(input);
  if (toUndo.length === 0) return undefined;
  const narrowed = await narrowBaseTests(input, toUndo);
  const checks = checksOf(input, narrowed);
  if (checks.length === 0) return undefined;
  return { name: narrowed.size > 0 ? IN_PART : WHOLE, commit: await withBaseTests(input, toUndo), checks };
}

/** Only a pass counts. Whatever else happens, the whole checks decide. */
async function passesWithFewerFiles(input: MeasuredInput, toUndo: TestChange[]): Promise<boolean> {
  const narrowed = await narrowBaseTests(input, toUndo);
  if (narrowed.size === 0) return false;
  const checks = checksOf(input, narrowed);
  const { results, failure }: CommandResults =
    checks.length > 0
      ? await runOnCommit(input.runner, IN_PART, await withBaseTests(input, toUndo), checks)
      : { results: [] };
  const runs = await testRunsOf(input, checks, results);
  const passesAll = ({ command, expected }: NarrowedCheck): boolean => {
    const passing = withStatus('passed', runs.find(({ check }) => check.run === command?.run)?.tests);
    return without(expected, passing, idOfTest).length === 0;
  };
  if (failure || ![...narrowed.values()].every(passesAll)) return false;
  input.evidence.checks.push(...results);
  input.evidence.notMeasured.push(
    'Only the old tests that the story concerns were run again without its new ones.',
  );
  return true;
}

function mayBeProduct({ path, role, status, mixed, loadedAs }: TestChange): boolean {
  if (loadedAs) return status === 'modified';
  const isScript = role === 'harness' && mixed === undefined && !roleOf(path);
  return isScript && status === 'modified' && !isNamedAsChecker(path);
}

async function rejectionWithout(
  input: MeasuredInput,
  name: string,
  toUndo: TestChange[],
): Promise<Rejection | undefined> {
  const { results, failure } = await tryWithout(input, name, toUndo);
  if (failure && (await needsItsNewTests(input, toUndo, failure))) {
    const remark = `\`${failure.command}\` passes only with the tests that the story adds`;
    input.evidence.flags.push(remark);
    input.evidence.notes.push(`${remark}. Make sure that they do nothing but test.`);
    return undefined;
  }
  const waived = input.waived.includes('removed-tests') ? filesWithLostTests(input) : [];
  const rest = toUndo.filter(({ path }) => !waived.includes(path));
  if (failure && rest.length < toUndo.length && (await onlyRemovedTestsFail(input, results)))
    return rejectionWithout(input, `${name}-but-removed`, rest);
  input.evidence.checks.push(...results);
  if (!failure) return undefined;
  await ruleOutMachine(input.runner, name, failure, input.configured);
  return rejectTests(input, 'base-tests', {
    problem: `With the base's versions of these files, ${failure.during === 'check' ? 'the checks fail' : 'set-up fails'}`,
    findings: toUndo.map(undeclaredChange),
    evidence: commandBlock(failure),
  });
}

function filesWithLostTests({ suites, lost }: MeasuredInput): string[] {
  return [
    ...testsInSuites(suites.before).filter((test) => !suites.successors.has(test)),
    ...lost.flatMap(({ test }) => sourceOfTest(test, suites.before) ?? []),
    ...assertionLosses(suites).map(({ test }) => test),
  ].map(({ path }) => path);
}

/** A person who has let a test or an assertion go is not asked again because it would fail. */
async function onlyRemovedTestsFail(input: MeasuredInput, results: CheckResult[]): Promise<boolean> {
  const failed = withStatus('failed', testsOfRuns(await testRunsOf(input, input.configured, results)));
  const lost = new Set(input.lost.map(({ test }) => test.id));
  const edited = new Set(assertionLosses(input.suites).map(({ test }) => test));
  const passedBefore = idsWithStatus('passed', testsOfRuns(input.baseRuns));
  return failed.every((test) => {
    const source = sourceOfTest(test, input.suites.before);
    return !passedBefore.has(test.id) || lost.has(test.id) || (source !== undefined && edited.has(source));
  });
}

export async function tryWithout(
  input: GateInput,
  name: string,
  undone: ChangedFile[],
): Promise<CommandResults> {
  if (undone.length === 0) return { results: [] };
  return runOnCommit(input.runner, name, await withBaseTests(input, undone), checksOf(input));
}

function checksOf({ configured }: GateInput, narrowed = new Map<string, NarrowedCheck>()): CheckCommand[] {
  return configured
    .flatMap((check) => (narrowed.has(check.run) ? (narrowed.get(check.run)?.command ?? []) : check))
    .map((check) => ({ ...check, purpose: "with the base's tests", artefacts: [], needsTests: false }));
}

/** A project's first tests, and a floor on coverage, make a check fail for want of new tests alone. */
async function needsItsNewTests(
  input: GateInput,
  toUndo: TestChange[],
  failure: CommandFailure,
): Promise<boolean> {
  const { baseFiles, work, configured } = input;
  const isAddition = ({ role, status, removed }: TestChange): boolean =>
    role !== 'harness' && status !== 'deleted' && removed.length === 0;
  if (!toUndo.some((file) => file.role === 'test' && isAddition(file))) return false;

  if (![...baseFiles].some((path) => roleOf(path) === 'test')) {
    // Only a project that the story itself sets up needs the story's configuration.
    const isNewProject = toUndo.some(({ path, status }) => status === 'added' && isManifest(path));
    const edits = toUndo.filter(
      ({ role, status }) => status !== 'added' || (role === 'harness' && !isNewProject),
    );
    if (!(await tryWithout(input, 'first-tests', edits)).failure) return true;
    // A check that never passed has no standard to lower.
    const same = configured.filter(({ run }) => run === failure.command);
    return (
      same.length > 0 &&
      (await runOnCommit(input.runner, 'base', work.base, same)).failure?.during === 'check'
    );
  }
  if (!COVERAGE_SHORTFALL.test(failure.output)) return false;
  const others = toUndo.filter((file) => !isAddition(file));
  return !(await tryWithout(input, 'added-tests', others)).failure;
}
