import type { RejectionSummary } from '../../domain/repair-policy.ts';
import type { ChildOutcome, MergeRejection, StoryInput } from '../../domain/workflow-messages.ts';
import type { Child } from '../child/child.ts';
import { giveUpWorktree, type StoryContext, workOf } from './state.ts';

/** Hands the work to the merge. If it is sent back, it is moved to the new tip, ready for its repair. */
export async function land(story: StoryContext): Promise<RejectionSummary | undefined> {
  const { child, input } = story;
  const { base, commit } = workOf(story);
  // The merge notes which files they are about.
  if (child.hasNewRemarks) await child.keepRemarks();
  child.show('merging');
  const [{ tip, bounce }] = await Promise.all([
    child.run.request({ kind: 'landing', submission: { story: input.story, work: { base, commit } } }),
    giveUpWorktree(story),
  ]);
  if (bounce) return moveToTip(story, tip, bounce);
  await listActions(story);
  return undefined;
}

/** Takes a landed story out again, through the same merge and the same checks. */
export async function revertStory(child: Child, { story }: StoryInput): Promise<ChildOutcome> {
  const candidate = await child.step('undo').undoStory(story);
  const { bounce } =
    'bounce' in candidate ? candidate : await child.run.request({ kind: 'landing', submission: candidate });
  if (!bounce) return { kind: 'done' };
  return {
    kind: 'halted',
    reason: `It cannot be taken out alone: ${bounce.summary}. Revert what builds on it first.`,
  };
}

async function moveToTip(
  story: StoryContext,
  onto: string,
  { summary, evidence }: MergeRejection,
): Promise<RejectionSummary> {
  const before = workOf(story);
  const { work, conflicts } = await story.child
    .step('move to the new tip')
    .catchUp({ id: story.input.story, work: before, onto });
  story.work = work;
  if (conflicts) {
    story.beforeConflict = before;
    story.needs = { of: 'resolve', conflicts };
  } else story.needs = evidence ? { of: 'implement', free: true } : { of: 'nobody' };
  return { kind: 'bounce', summary, evidence: evidence ? [evidence] : [] };
}

/** What only a person can do holds nothing up. It stays listed until someone confirms it. */
async function listActions({ child, input, actions }: StoryContext): Promise<void> {
  if (actions.length === 0) return;
  const listed = await child.step('list what a person must do').listActions({ id: input.story, actions });
  for (const action of listed) child.run.tell({ type: 'action', ...action });
}
