import type { Bounce, Outcome, StoryInput } from '../../domain/protocol.ts';
import type { Setback } from '../../domain/repair.ts';
import type { Child } from '../child/child.ts';
import { releaseWorktree, type Story, workOf } from './in-hand.ts';

/** Hands the work to the merge. If it is sent back, it is moved to the new tip, ready for its repair. */
export async function merge(story: Story): Promise<Setback | undefined> {
  const { child, input } = story;
  const { base, commit } = workOf(story);
  child.show('merging');
  const [{ tip, bounce }] = await Promise.all([
    child.run.want({ kind: 'landing', submission: { story: input.story, work: { base, commit } } }),
    releaseWorktree(story),
  ]);
  if (bounce) return catchUp(story, tip, bounce);
  await listActions(story);
  return undefined;
}

/** Takes a landed story out again, through the same merge and the same checks. */
export async function revert(child: Child, { story }: StoryInput): Promise<Outcome> {
  const submission = await child.step('undo', (activities, step) => activities.undoStory(step, story));
  const { bounce } = await child.run.want({ kind: 'landing', submission });
  if (!bounce) return { kind: 'done' };
  return {
    kind: 'halted',
    reason: `It cannot be taken out alone: ${bounce.summary}. Revert what builds on it first.`,
  };
}

async function catchUp(story: Story, onto: string, { summary, evidence }: Bounce): Promise<Setback> {
  const before = workOf(story);
  const { work, conflicts } = await story.child.step('move to the new tip', (activities, step) =>
    activities.catchUp(step, { id: story.input.story, work: before, onto }),
  );
  story.work = work;
  if (conflicts) {
    story.beforeConflict = before;
    story.needs = { of: 'resolve', conflicts };
  } else story.needs = evidence ? { of: 'implement', free: true } : { of: 'nobody' };
  return { kind: 'bounce', summary, evidence: evidence ? [evidence] : [] };
}

/** What only a person can do holds nothing up. It stays listed until someone confirms it. */
async function listActions({ child, input, actions }: Story): Promise<void> {
  if (actions.length === 0) return;
  const listed = await child.step('list what a person must do', (activities, step) =>
    activities.listActions(step, { id: input.story, actions }),
  );
  for (const action of listed) child.run.tell({ type: 'action', ...action });
}
