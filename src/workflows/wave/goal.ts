import type { GoalStatus } from '../../activities/wave/measure-goal.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { count } from '../../domain/text.ts';
import type { WaveEnd } from '../../domain/workflow-messages.ts';
import { Halted } from '../child/run-channel.ts';
import { proposeStories } from './proposals.ts';
import { type FinishStories, repositoryPolicyOf, type WaveContext } from './state.ts';

/** Plans a round of stories, sees them through, and measures; again, until the goal is met or rounds stop helping. */
export async function pursueGoal(wave: WaveContext, finishStories: FinishStories): Promise<void> {
  // The wave may open with stories: a repair of the base, or what an earlier run left of this goal.
  let end = await finishStories(wave);
  let before: GoalStatus | undefined;
  for (let rounds = 0; ; rounds++) {
    const status = await measure(wave);
    if (isMet(status, end)) return;
    if (hasStalled(before, status)) return stop(wave, status, 'the last round did not improve the metric');
    if (rounds === repositoryPolicyOf(wave).limits.goalRounds)
      return stop(wave, status, `\`limits.goalRounds\` allows ${count(rounds, 'round')}`);

    const seeds = await proposeStories(wave, { breakdown: 'goal' }, status.material);
    if (seeds.length === 0) return stop(wave, status, 'the planner has no further stories');
    wave.child.run.tell({ type: 'stories', seeds, replaces: true });
    wave.fixRounds = 0;
    end = await finishStories(wave);
    before = status;
  }
}

/** With no command to say so and no metric to improve, a goal is met when its plan has run. */
function isMet({ met, score, planned }: GoalStatus, { unstarted }: WaveEnd): boolean {
  return met ?? (score === undefined && planned && unstarted === 0);
}

function hasStalled(before: GoalStatus | undefined, { score }: GoalStatus): boolean {
  return before?.score !== undefined && score !== undefined && score <= before.score;
}

/** Stopping is a failure while `--until` fails, and also if the goal never had a story. */
function stop({ child }: WaveContext, { met, planned }: GoalStatus, why: string): void {
  if (met === false || !planned) throw new Halted(`The goal is not met, and ${why}`);
  child.run.inform(`No more rounds: ${why}.`);
}

async function measure({ child, tips, input }: WaveContext): Promise<GoalStatus> {
  const at = { wave: input.wave, tip: tips[HOME_REPOSITORY] ?? '' };
  const status = await child.step('measure the goal').measureGoal(at);
  if (status.note) child.run.inform(status.note);
  return status;
}
