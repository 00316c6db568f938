import type { Standing } from '../../activities/goals.ts';
import type { Tally } from '../../domain/protocol.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { count } from '../../domain/text.ts';
import { Halted } from '../child/link.ts';
import { policyOf, proposeStories, type SeeThrough, type Wave } from './in-hand.ts';

/** Plans a round of stories, sees them through, and measures; again, until the goal is met or rounds stop helping. */
export async function pursueGoal(wave: Wave, seeThrough: SeeThrough): Promise<void> {
  // The wave may open with stories: a repair of the base, or what an earlier run left of this goal.
  let tally = await seeThrough(wave);
  let before: Standing | undefined;
  for (let rounds = 0; ; rounds++) {
    const standing = await measure(wave);
    const planned = rounds > 0 || standing.planned;
    const stalled = before?.score !== undefined && !((standing.score ?? -Infinity) > before.score);
    if (
      standing.met === true ||
      (planned && standing.met === undefined && isFinished(standing, tally, stalled))
    )
      return;
    if (stalled) throw new Halted('The goal is not met, and the last round did not improve the metric');
    if (rounds === policyOf(wave).limits.goalRounds)
      return giveUp(standing, `after ${count(rounds, 'round')}`);

    const seeds = await proposeStories(wave, { breakdown: 'goal' }, [standing.material]);
    if (seeds.length === 0) return giveUp(standing, 'and the planner proposes nothing more');
    wave.child.run.tell({ type: 'stories', seeds, replaces: true });
    tally = await seeThrough(wave);
    before = standing;
  }
}

/** With no command to say so, a goal is finished when its metric stops improving, or else when its plan has run. */
function isFinished({ score }: Standing, { unstarted }: Tally, stalled: boolean): boolean {
  return score === undefined ? unstarted === 0 : stalled;
}

function giveUp({ met }: Standing, when: string): void {
  if (met === false) throw new Halted(`The goal is not met ${when}`);
}

async function measure({ child, tips, input }: Wave): Promise<Standing> {
  const at = { wave: input.wave, tip: tips[HOME_REPOSITORY] ?? '' };
  const standing = await child.step('measure the goal', (activities, step) =>
    activities.measureGoal(step, at),
  );
  if (standing.note) child.run.tell({ type: 'notice', kind: 'info', text: standing.note });
  return standing;
}
