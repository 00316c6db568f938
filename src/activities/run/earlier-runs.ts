// What earlier runs left for this one: stories that they made, and landings that no wave has examined.
import { type FiledStory, newStory } from '../../domain/story.ts';
import type { StoryOutline } from '../../domain/workflow-messages.ts';
import { FIX_BACKLOG, SWEEP_BACKLOG } from '../../repository/records/generated-backlogs.ts';
import { openEntries } from '../../repository/records/ledger.ts';
import { dropPending, pendingStories } from '../../repository/records/pending-stories.ts';
import { reviewed } from '../../repository/records/reviewed-stories.ts';
import { storyKey } from '../../repository/records/story-key.ts';
import type { Landed, LandedStories } from '../landed-stories.ts';
import type { RunFiles } from '../run-files.ts';
import { outlineOf } from '../story-outline.ts';

/** The stories of these backlogs that earlier runs made. A goal keeps its landed ones, so that it is not planned twice. */
export async function takeUpPending(
  run: RunFiles,
  history: LandedStories,
  backlogs: string[],
): Promise<StoryOutline[]> {
  const records = await run.records();
  const open = new Set((await openEntries(records)).map(({ id }) => id));
  const isSettled = (story: FiledStory): boolean =>
    [FIX_BACKLOG, SWEEP_BACKLOG].includes(story.backlog) &&
    (history.of(story) !== undefined ||
      (story.closes.length > 0 && !story.closes.some((id) => open.has(id))));
  const pending = await pendingStories(records, run.project.branch);
  await dropPending(records, run.project.branch, pending.filter(isSettled));

  const left = pending.filter(
    (story) =>
      backlogs.includes(story.backlog) && !isSettled(story) && story.repository in run.rules.repositories,
  );
  await run.saveStories(left.map((story) => history.withRevertNote(story)));
  const ids = new Set(left.map(({ id }) => id));
  const isDue = await dueForReview(run);
  return left.map((story) => {
    const outline = { ...outlineOf(story), dependsOn: story.dependsOn.filter((id) => ids.has(id)) };
    const landed = history.of(story);
    return landed && !landed.reverted ? asLanded(outline, landed, isDue(landed)) : outline;
  });
}

/** Stories on the branch whose run ended before their wave's checks and review. */
export async function unreviewedIn(run: RunFiles, history: LandedStories): Promise<StoryOutline[]> {
  const outlines = new Map<string, StoryOutline>();
  for (const landed of history.unreverted().filter(await dueForReview(run))) {
    const known = await run.findStory(landed.id);
    // Its id now stands for other work.
    if (known && storyKey(known) !== storyKey(landed)) continue;
    const story = known ?? placeholderStory(landed);
    if (!known) await run.saveStories([story]);
    outlines.set(landed.id, asLanded({ ...outlineOf(story), dependsOn: [] }, landed, true));
  }
  return [...outlines.values()];
}

/** For a landed story that today's backlog does not have. */
export function placeholderStory({ id, hash, backlog, repository }: Landed): FiledStory {
  return { ...newStory({ id, hash, repository, title: `${id} of ${backlog}` }), backlog };
}

async function dueForReview(run: RunFiles): Promise<(landed: Landed) => boolean> {
  const done = new Set(await reviewed.read(await run.records()));
  return (landed) => {
    const { steps = [], waveChecks = [] } = run.rules.repositories[landed.repository]?.settings ?? {};
    const isExamined = steps.includes('review') || waveChecks.length > 0;
    return isExamined && !landed.accepted && !done.has(storyKey(landed));
  };
}

function asLanded(outline: StoryOutline, { commit }: Landed, unreviewed: boolean): StoryOutline {
  const settled = { state: 'landed', reason: 'Landed in an earlier run', commit } as const;
  return { ...outline, settled, ...(unreviewed && { unreviewed }) };
}
