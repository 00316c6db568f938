import type { Rejection } from '../../domain/evidence.ts';
import { runOnCommit } from '../check-runner.ts';
import { storyCommand } from '../select-checks.ts';
import { without } from '../multiset.ts';
import { commandBlock } from '../rejections.ts';
import type { MeasuredInput } from '../results/measure-tests.ts';
import { allAssertions, type Suite } from '../source/read-tests.ts';
import type { TestChange } from '../test-changes/find-changes.ts';
import { withBaseTests } from '../test-changes/swap-tests.ts';
import { rejectTests, undeclaredChange } from './findings.ts';

/**
 * The story's own commands must also pass with the base's versions of the tests and scripts that they run.
 * New files stay, since such a command usually runs a test that the story is to write.
 */
export async function baseCheckers(input: MeasuredInput): Promise<Rejection | undefined> {
  const { testChanges, ownCommands, settings, evidence } = input;
  const edited = testChanges.filter((file) => file.checksStory && !onlyGainsTests(input, file));
  if (edited.length === 0) return undefined;

  const commands = ownCommands.map((run) => storyCommand(settings, run, "with the base's tests"));
  const commit = await withBaseTests(input, edited);
  const { results, failure } = await runOnCommit(input.runner, 'base-judges', commit, commands);
  evidence.checks.push(...results);
  if (!failure) return undefined;
  return rejectTests(input, 'base-checkers', {
    problem: "With the base's versions of these files, the story's own check fails",
    findings: edited.map(undeclaredChange),
    evidence: commandBlock(failure),
  });
}

/** The command may ask for one of the new tests by name. */
function onlyGainsTests({ suites }: MeasuredInput, { path }: TestChange): boolean {
  const textsOf = (side: Suite[]): string[] =>
    allAssertions(side.filter((suite) => suite.path === path)).map(({ text }) => text);
  return (
    suites.added.some((test) => test.path === path) &&
    without(textsOf(suites.before), textsOf(suites.after)).length === 0
  );
}
