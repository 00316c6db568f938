import type { Rejection } from '../../domain/evidence.ts';
import { storyCommand } from '../checks.ts';
import { tryOut, type Submission } from '../submission.ts';
import { without } from '../tally.ts';
import type { TestChange } from '../tampering/changes.ts';
import { rejectTests } from '../tampering/rejection.ts';
import { suitesOf, type Suite } from '../tampering/suite.ts';
import { withBaseTests } from '../tampering/trees.ts';
import { excerpt } from '../wording.ts';

/**
 * The story's own commands must also pass with the base's versions of the tests and scripts that they run.
 * New files stay, since such a command usually runs a test that the story is to write.
 */
export async function baseJudges(submission: Submission): Promise<Rejection | undefined> {
  const { testChanges, ownCommands, settings, evidence } = submission;
  const edited: TestChange[] = [];
  for (const file of testChanges)
    if (file.judgesStory && !(await onlyGainsTests(submission, file))) edited.push(file);
  if (edited.length === 0) return undefined;

  const commands = ownCommands.map((run) => storyCommand(settings, run, "with the base's tests"));
  const commit = await withBaseTests(submission, edited);
  const { results, failure } = await tryOut(submission, 'base-judges', commit, commands);
  evidence.checks.push(...results);
  return (
    failure &&
    rejectTests(submission, {
      problem: "With the base's versions of these files, the story's own check fails",
      instances: edited.map(({ path, status }) => `${path} (${status})`),
      evidence: excerpt(`$ ${failure.command}\n${failure.output}`),
    })
  );
}

/** The command may ask for one of the new tests by name. */
async function onlyGainsTests({ change }: Submission, file: TestChange): Promise<boolean> {
  const { before, after } = await suitesOf(change, [file]);
  const testsOf = (suites: Suite[]): Suite['tests'] => suites.flatMap(({ tests }) => tests);
  const claimsOf = (suites: Suite[]): string[] => testsOf(suites).flatMap(({ claims }) => claims);
  return (
    testsOf(after).length > testsOf(before).length && without(claimsOf(before), claimsOf(after)).length === 0
  );
}
