import * as z from 'zod';
import { parseJson } from '../../domain/text.ts';
import type { StoryKey } from '../git/commit-message.ts';
import { planSchema } from '../git/saved-work.ts';
import type { Records } from '../git/types.ts';
import { storyKey } from './story-key.ts';

const keptPlanSchema = planSchema.extend({
  /** The commit that it was made on. */
  tip: z.string(),
  /** A hash of what else the planner was given. */
  inputs: z.string(),
  passed: z.array(z.enum(['reviewer', 'person'])),
});

/** A plan that was made ahead of its story's turn. */
export type KeptPlan = z.infer<typeof keptPlanSchema>;

/** A damaged one is as good as none, since the story can be planned again. */
export async function readPlan(records: Records, story: StoryKey): Promise<KeptPlan | undefined> {
  return keptPlanSchema.safeParse(parseJson((await records.read(planFileOf(story))) ?? '')).data;
}

export function writePlan(records: Records, story: StoryKey, plan: KeptPlan): Promise<void> {
  return records.update(
    planFileOf(story),
    `Keep the plan of ${story.id}`,
    () => `${JSON.stringify(plan, null, 1)}\n`,
  );
}

export function planFileOf(story: StoryKey): string {
  return `plans/${storyKey(story)}.json`;
}
