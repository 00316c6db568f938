import type { PlannedRun } from '../check-runner.ts';
import { isInSuite, runPlanned, type TestRun, withBuilds } from '../results/test-runs.ts';
import { forFiles } from '../results/tests-concerned.ts';
import type { Assertion } from '../source/assertions.ts';
import type { SuiteChanges } from '../source/compare-tests.ts';
import { falsify } from '../source/falsify.ts';
import { allAssertions, type Suite, type Test } from '../source/read-tests.ts';
import { commitWith } from '../test-changes/swap-tests.ts';
import { type BreakingInput, type ConcernedInput, meantToFail } from './breaking-input.ts';

/**
 * Runs the test files of the base or of the story, with assertions in them and in the story's helpers made false.
 * `falsified` are the tests that should have failed.
 */
export async function runFalsified(
  input: BreakingInput,
  side: 'before' | 'after',
  files: Suite[],
): Promise<{ runs: TestRun[]; falsified: Set<Test> }> {
  const { planned, falsified } = await planFalsified(input, side, files);
  return { runs: planned ? await input.budget.spend(() => runPlanned(input, planned)) : [], falsified };
}

export async function planFalsified(
  input: ConcernedInput,
  side: 'before' | 'after',
  files: Suite[],
): Promise<{ planned?: PlannedRun; falsified: Set<Test> }> {
  const { change, suites, concerned, testChanges } = input;
  const contents = new Map<string, Buffer>();
  const falsified = new Set<Test>();
  const suspect = newlyGuarded(suites);
  const otherSide = side === 'after' ? suites.before : suites.after;
  const helpers = (side === 'after' ? suites.after : []).filter(
    ({ path, tests }) => tests.length === 0 && !files.some((file) => file.path === path),
  );
  for (const suite of [...files, ...helpers]) {
    const shared = allAssertions(testChanges.some(({ path }) => path === suite.path) ? otherSide : [suite]);
    const { text, tests } = falsify(suite, String(await change[side](suite.path)), shared, suspect);
    if (tests.size > 0) contents.set(suite.path, Buffer.from(text));
    for (const test of tests) falsified.add(test);
  }
  if (contents.size === 0) return { falsified };

  // `forFiles` would get round whatever the story has done to the way in which the check runs.
  const changesHarness = testChanges.some(({ role }) => role === 'harness');
  const commands = withBuilds(input.runs, (run) => {
    const onSide = side === 'after' ? run : (input.baseRuns.find(({ check }) => check === run.check) ?? run);
    const partial = changesHarness ? undefined : concerned.partialRuns.get(run);
    const command = partial ? forFiles(onSide, files) : run.check;
    const runsThem = onSide.tests?.some((test) => files.some((suite) => isInSuite(test, suite)));
    return command && runsThem ? meantToFail(command, partial ?? run) : undefined;
  });
  const [name, start] = side === 'after' ? ['canary', input.stacked] : ['canary-on-base', input.work.base];
  const commit = await commitWith(input, start, contents, 'With assertions made false');
  return { planned: { name, commit, checks: commands }, falsified };
}

/** Both versions of each old assertion that the story has put behind a condition, a `try` or a `return`. */
function newlyGuarded({ successors }: SuiteChanges): Set<Assertion> {
  const pairs = [...successors].flatMap(([old, now]) =>
    old.assertions.flatMap((assertion, position) => {
      const index = now.assertions.findIndex(({ text }) => text === assertion.text);
      return (now.guards[index] ?? 0) > (old.guards[position] ?? 0)
        ? [assertion, ...now.assertions.slice(index, index + 1)]
        : [];
    }),
  );
  return new Set(pairs);
}
