// The whole suite has passed with the story's test files. An old test that those cannot affect would pass without them too.
import type { CheckCommand } from '../../repository/worktrees/types.ts';
import type { TestedInput } from '../results/measure-tests.ts';
import { isInSuite, type ReportedTest, type TestRun, withStatus } from '../results/test-runs.ts';
import { forFiles, oldTestsNear } from '../results/tests-concerned.ts';
import type { Suite } from '../source/read-tests.ts';
import { isProse } from '../test-changes/file-roles.ts';
import type { TestChange } from '../test-changes/find-changes.ts';
import { suiteOf } from '../test-changes/read-suites.ts';
import { mayAffectOtherTests } from '../test-changes/affect-other-tests.ts';

export interface NarrowedCheck {
  /** Absent if the story concerns none of its old tests. */
  command?: CheckCommand;
  /** The tests that this command must pass. */
  expected: ReportedTest[];
}

/** With more, little is saved, and the command line may get too long. */
const MOST_FILES = 100;

/** By command, the checks that need to try only some of the base's test files once these changes are undone. */
export async function narrowBaseTests(
  input: TestedInput,
  toUndo: TestChange[],
): Promise<Map<string, NarrowedCheck>> {
  const { configured, suites, change, testChanges } = input;
  const narrowed = new Map<string, NarrowedCheck>();
  const runs = input.runs.slice(0, configured.length).filter(keepsFilesApart);
  const isRunApart = ({ path }: TestChange): boolean =>
    suites.after.some(
      (suite) =>
        suite.path === path && runs.some(({ tests }) => tests?.some((test) => isInSuite(test, suite))),
    );
  if (toUndo.length === 0 || !toUndo.every(isRunApart) || (await mayAffectOtherTests(input, toUndo)))
    return narrowed;

  // A Go test file has to be among them for the sake of its package.
  const loadable = change.files.filter(
    ({ path }) => !isProse(path) && (path.endsWith('.go') || !testChanges.some((file) => file.path === path)),
  );
  const paths = [
    ...toUndo.flatMap(({ path, status }) => (status === 'added' ? [] : path)),
    ...(await oldTestsNear(input, loadable)),
  ];
  if (paths.length > MOST_FILES) return narrowed;
  const files: Suite[] = [];
  for (const path of paths) files.push(suiteOf(path, String(await change.before(path))));

  for (const { check } of runs) {
    const onBase = input.baseRuns.find((run) => run.check.run === check.run);
    if (!onBase?.tests?.length || !keepsFilesApart(onBase)) continue;
    const passing = withStatus('passed', onBase.tests);
    const expected = passing.filter((test) => files.some((suite) => isInSuite(test, suite)));
    narrowed.set(check.run, { command: forFiles(onBase, files), expected });
  }
  return narrowed;
}

/** A file that the run has left behind may be how one test reached another. */
function keepsFilesApart({ check, result }: TestRun): boolean {
  return check.forFiles !== undefined && result.isolated === true && !result.leftFiles;
}
