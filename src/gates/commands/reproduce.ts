import { ranNoTest, type Rejection, REPRODUCE_ON_BASE } from '../../domain/evidence.ts';
import { storyCommand } from '../select-checks.ts';
import { checkChange } from '../blame.ts';
import { type GateInput, presentFiles } from '../gate-input.ts';
import { commandBlock, outputBlock, rejectionFor } from '../rejections.ts';
import { filesRunBy } from '../test-changes/files-run-by-commands.ts';
import { withStoryTests } from '../test-changes/swap-tests.ts';

/** Each `Reproduce` command must pass with the change, and fail on the base with the story's tests. */
export async function reproduce(input: GateInput): Promise<Rejection | undefined> {
  const { story, settings, stacked, evidence } = input;
  if (story.reproduce.length === 0) return undefined;

  const commands = story.reproduce.map((run) => storyCommand(settings, run, 'Reproduce, with the change'));
  const fixed = await checkChange(input.runner, 'reproduce', stacked, commands);
  evidence.checks.push(...fixed.results);
  if (fixed.failure)
    return rejectionFor('reproduce', {
      problem: `Reproduce ${fixed.results.some(ranNoTest) ? 'runs no test' : 'still fails'} with the change`,
      instances: [fixed.failure.command],
      remedy: 'Fix the code so that it passes.',
      evidence: outputBlock(fixed.failure.output),
    });

  // A person has said that the story needs no change, so there is no fault left to show.
  if (input.change.files.length === 0) return undefined;

  const unfixed = await withStoryTests(input, await newScripts(input));
  for (const [index, command] of commands.entries()) {
    const check = { ...command, retries: 0, needsTests: false, purpose: REPRODUCE_ON_BASE };
    const { results, failure } = await checkChange(input.runner, `reproduce-base-${index + 1}`, unfixed, [
      check,
    ]);
    evidence.checks.push(...results);
    if (failure?.during === 'set-up')
      return rejectionFor('reproduce', {
        problem: "Set-up fails on the base with the story's tests, so Reproduce proves nothing",
        instances: [command.run],
        remedy: 'Keep the test that shows the fault independent of changes to set-up.',
        evidence: commandBlock(failure),
      });
    // `dirty` exited 0.
    if (!failure || results.some(({ verdict }) => verdict === 'dirty'))
      return rejectionFor('reproduce', {
        problem: 'Reproduce passes without the change, so it does not show the fault',
        instances: [command.run],
        remedy: 'Write the test so that it fails on the old code. If the fault is not there, ask a person.',
      });
    evidence.notes.push(
      `Reproduce fails without the change. Make sure that it does so because of the fault, and not for a missing file or name:\n\n${commandBlock(failure)}`,
    );
  }
  return undefined;
}

/** A command that fails only because its own script is missing has shown nothing. */
async function newScripts({ story, change }: GateInput): Promise<string[]> {
  const added = presentFiles(change).filter(({ status }) => status === 'added');
  const paths = new Set(added.map(({ path }) => path));
  const { scripts } = await filesRunBy(story.reproduce, { paths, read: (path) => change.after(path) });
  return [...scripts];
}
