// A merge that starts with the first of several candidates runs the checks twice, and the others wait for both runs.
// So it waits for the stories whose own checks began at about the same time, since they will arrive at about the same time.
import type { MergeCandidate } from '../domain/workflow-messages.ts';
import type { RunState } from './run-state.ts';
import { childOfStory, storyChildren, storyOf, tipOf } from './stories.ts';

/** To wait longer than half a run of the checks would cost the first more than it saves the last. */
const SHARE_OF_CHECKS = 0.5;
const LONGEST_WAIT_MS = 120_000;

/** Until when this batch waits for more candidates, if it does. It is in the order of their arrival. */
export function endOfMergeWait(run: RunState, [first, second]: MergeCandidate[]): number | undefined {
  if (!first || !run.patches.includes('merge-wait')) return undefined;
  const { repository } = storyOf(run, first.story);
  // Its own checks have proven the very tree that would land.
  if (!second && first.work.base === tipOf(run, repository)) return undefined;
  const { began, ended, submitted } = childOfStory(run, first.story)?.checkTimes ?? {};
  if (began === undefined || ended === undefined || submitted === undefined) return undefined;

  const wait = Math.min(Math.round((ended - began) * SHARE_OF_CHECKS), LONGEST_WAIT_MS);
  const isAnyDue = storyChildren(run).some(({ story, checkTimes }) => {
    const row = storyOf(run, story);
    const isOnItsWay = row.repository === repository && (row.state === 'checking' || row.state === 'judging');
    return isOnItsWay && checkTimes && Math.abs(checkTimes.began - began) <= wait;
  });
  return isAnyDue && submitted + wait > run.now ? submitted + wait : undefined;
}
