import { CancellationScope } from '@temporalio/workflow';
import type { BatchResult } from '../activities/merges.ts';
import { count } from '../domain/text.ts';
import type {
  ChildOutcome,
  Landing,
  MergeCandidate,
  MergeInput,
  MergeRejection,
} from '../domain/workflow-messages.ts';
import { asChild, type Child } from './child/child.ts';

interface Proven {
  landing?: Landing;
  /** The story that turns the batch red. */
  culprit?: { story: string; bounce: MergeRejection };
}

/**
 * Lands one batch: stacks it on the tip, checks the result, and moves the branch to exactly that commit.
 * A story that is neither landed nor sent back waits for the next batch.
 */
export function merge(input: MergeInput): Promise<ChildOutcome> {
  return asChild(input, input.owner.replace('-', ' '), async (child) => {
    if (input.unfinished) await moveBranch(child, input, input.unfinished);
    else await mergeBatch(child, input);
    return { kind: 'done' };
  });
}

async function mergeBatch(child: Child, input: MergeInput): Promise<void> {
  const { landing, culprit } = await prove(child, input);
  if (landing) {
    const { cleared } = await child.run.request({ kind: 'move', landing });
    if (!cleared) return;
    await moveBranch(child, input, landing);
  }
  // Only now, so that it is repaired on the tip with which it failed.
  if (culprit) child.run.tell({ type: 'bounced', ...culprit });
}

/** Finds the longest green prefix of the batch, by bisection if the whole is red. */
async function prove(child: Child, { repository, tip, batch }: MergeInput): Promise<Proven> {
  const tryOut = (candidates: MergeCandidate[]): Promise<BatchResult> =>
    child
      .step(`check ${count(candidates.length, 'story', 'stories')} on the tip`)
      .proveBatch({ repository, tip, submissions: candidates });

  const whole = await tryOut(batch);
  for (const conflict of whole.conflicts) child.run.tell({ type: 'bounced', ...conflict });
  if (!whole.red) return { landing: whole.landing };

  const stacked = batch.filter(({ story }) => whole.landing?.stories.some(({ id }) => id === story));
  let green: { length: number; landing?: Landing } = { length: 0 };
  let red = { length: stacked.length, bounce: whole.red };
  while (red.length - green.length > 1) {
    const length = Math.floor((green.length + red.length) / 2);
    const trial = await tryOut(stacked.slice(0, length));
    if (trial.red) red = { length, bounce: trial.red };
    else green = { length, landing: trial.landing };
  }
  const culprit = stacked[red.length - 1];
  return { landing: green.landing, culprit: culprit && { story: culprit.story, bounce: red.bounce } };
}

async function moveBranch(child: Child, { repository, tip }: MergeInput, landing: Landing): Promise<void> {
  for (;;) {
    // Once the branch may have moved, the run must hear of it, even if this workflow is cancelled.
    const move = await child.takeStep('move the branch', (activities, step) =>
      CancellationScope.nonCancellable(async () => {
        const result = await activities.moveBranch(step, { repository, from: tip, landing });
        if (result.kind === 'moved') child.run.tell({ type: 'landed', landing });
        return result;
      }),
    );
    if (move.kind === 'moved') {
      for (const text of move.warnings) child.run.warn(text);
      return;
    }
    const again = 'land, once you have switched to another branch';
    await child.askOrHalt({ kind: 'checkout', text: move.text, choices: { approve: again, answer: again } });
  }
}
