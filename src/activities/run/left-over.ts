// What earlier runs left for this one: stories that they made, and landings that no wave has examined.
import type { StorySeed } from '../../domain/protocol.ts';
import { type FiledStory, newStory } from '../../domain/story.ts';
import { openEntries } from '../../records/ledger.ts';
import { FIX_BACKLOG, SWEEP_BACKLOG } from '../../records/made-backlogs.ts';
import { dropPending, pendingStories } from '../../records/pending.ts';
import { reviewed, storyKey } from '../../records/reviewed.ts';
import type { History, Landed } from '../history.ts';
import { seedOf } from '../seed.ts';
import type { RunFiles } from '../workspace.ts';

/** The stories of these backlogs that earlier runs made. A goal keeps its landed ones, so that it is not planned twice. */
export async function takeUpPending(
  run: RunFiles,
  history: History,
  backlogs: string[],
): Promise<StorySeed[]> {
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
  await run.keepStories(left.map((story) => history.briefed(story)));
  const ids = new Set(left.map(({ id }) => id));
  const isDue = await dueForReview(run);
  return left.map((story) => {
    const seed = { ...seedOf(story), dependsOn: story.dependsOn.filter((id) => ids.has(id)) };
    const landed = history.of(story);
    return landed && !landed.reverted ? asLanded(seed, landed, isDue(landed)) : seed;
  });
}

/** Stories on the branch whose run ended before their wave's checks and review. */
export async function unreviewedIn(run: RunFiles, history: History): Promise<StorySeed[]> {
  const seeds = new Map<string, StorySeed>();
  for (const landed of history.standing().filter(await dueForReview(run))) {
    const known = await run.findStory(landed.id);
    // Its id now stands for other work.
    if (known && storyKey(known) !== storyKey(landed)) continue;
    if (!known) await run.keepStories([standIn(landed)]);
    seeds.set(landed.id, asLanded({ ...seedOf(known ?? standIn(landed)), dependsOn: [] }, landed, true));
  }
  return [...seeds.values()];
}

/** For a landed story that today's backlog does not have. */
export function standIn({ id, hash, backlog, repository }: Landed): FiledStory {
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

function asLanded(seed: StorySeed, { commit }: Landed, unreviewed: boolean): StorySeed {
  const settled = { state: 'landed', reason: 'Landed in an earlier run', commit } as const;
  return { ...seed, settled, ...(unreviewed && { unreviewed }) };
}
