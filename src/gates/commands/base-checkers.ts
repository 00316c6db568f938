import type { Rejection } from '../../domain/evidence.ts';
import { storyCommand } from '../select-checks.ts';
import { runOnCommit } from '../blame.ts';
import type { GateInput } from '../gate-input.ts';
import { commandBlock, rejectTests } from '../rejections.ts';
import type { TestChange } from '../test-changes/find-changes.ts';
import { withBaseTests } from '../test-changes/swap-tests.ts';
import { lostAssertions, suitesOf, testsInSuites } from '../test-changes/read-tests.ts';

/**
 * The story's own commands must also pass with the base's versions of the tests and scripts that they run.
 * New files stay, since such a command usually runs a test that the story is to write.
 */
export async function baseCheckers(input: GateInput): Promise<Rejection | undefined> {
  const { testChanges, ownCommands, settings, evidence } = input;
  const edited: TestChange[] = [];
  for (const file of testChanges)
    if (file.checksStory && !(await onlyGainsTests(input, file))) edited.push(file);
  if (edited.length === 0) return undefined;

  const commands = ownCommands.map((run) => storyCommand(settings, run, "with the base's tests"));
  const commit = await withBaseTests(input, edited);
  const { results, failure } = await runOnCommit(input.runner, 'base-judges', commit, commands);
  evidence.checks.push(...results);
  if (!failure) return undefined;
  return rejectTests(input, {
    problem: "With the base's versions of these files, the story's own check fails",
    instances: edited.map(({ path, status }) => `${path} (${status})`),
    evidence: commandBlock(failure),
  });
}

/** The command may ask for one of the new tests by name. */
async function onlyGainsTests({ change }: GateInput, file: TestChange): Promise<boolean> {
  const { before, after } = await suitesOf(change, [file]);
  const [old, current] = [testsInSuites(before), testsInSuites(after)];
  return current.length > old.length && lostAssertions(old, current).length === 0;
}
