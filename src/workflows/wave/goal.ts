import type { Standing } from '../../activities/wave/goals.ts';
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
    if (isMet(standing, tally)) return;
    if (hasStalled(before, standing))
      return stop(wave, standing, 'the last round did not improve the metric');
    if (rounds === policyOf(wave).limits.goalRounds)
      return stop(wave, standing, `\`limits.goalRounds\` allows ${count(rounds, 'round')}`);

    const seeds = await proposeStories(wave, { breakdown: 'goal' }, [standing.material]);
    if (seeds.length === 0) return stop(wave, standing, 'the planner has no further stories');
    wave.child.run.tell({ type: 'stories', seeds, replaces: true });
    wave.fixRounds = 0;
    tally = await seeThrough(wave);
    before = standing;
  }
}

/** With no command to say so and no metric to improve, a goal is met when its plan has run. */
function isMet({ met, score, planned }: Standing, { unstarted }: Tally): boolean {
  return met ?? (score === undefined && planned && unstarted === 0);
}

function hasStalled(before: Standing | undefined, { score }: Standing): boolean {
  return before?.score !== undefined && score !== undefined && score <= before.score;
}

/** Stopping is a failure while `--until` fails, and also if the goal never had a story. */
function stop({ child }: Wave, { met, planned }: Standing, why: string): void {
  if (met === false || !planned) throw new Halted(`The goal is not met, and ${why}`);
  child.run.tell({ type: 'notice', kind: 'info', text: `No more rounds: ${why}.` });
}

async function measure({ child, tips, input }: Wave): Promise<Standing> {
  const at = { wave: input.wave, tip: tips[HOME_REPOSITORY] ?? '' };
  const standing = await child.step('measure the goal', (activities, step) =>
    activities.measureGoal(step, at),
  );
  if (standing.note) child.run.tell({ type: 'notice', kind: 'info', text: standing.note });
  return standing;
}
