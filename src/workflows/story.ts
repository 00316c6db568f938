import type { RejectionSummary } from '../domain/repair-policy.ts';
import type { ChildOutcome, StoryInput } from '../domain/workflow-messages.ts';
import { asChild } from './child/child.ts';
import { implement } from './story/implement.ts';
import { land, revertStory } from './story/landing.ts';
import { plan, planAhead } from './story/plan.ts';
import { repair } from './story/repair.ts';
import { loadStory, type StoryContext } from './story/state.ts';
import { approve, check, judge } from './story/verify.ts';

/** Takes one story from its text to the integration branch. */
export function story(input: StoryInput): Promise<ChildOutcome> {
  return asChild(input, input.story, async (child) => {
    if (input.occasion === 'revert') return revertStory(child, input);
    const story = await loadStory(child, input);
    return input.occasion === 'plan' ? planAhead(story) : deliver(story);
  });
}

async function deliver(story: StoryContext): Promise<ChildOutcome> {
  await plan(story);
  for (;;) {
    const setback = await attempt(story);
    if (!setback) return { kind: 'done' };
    const parts = await repair(story, setback);
    if (parts) return { kind: 'split', parts };
  }
}

/** Each step passes the work on, or gives the reason why it goes no further. */
async function attempt(story: StoryContext): Promise<RejectionSummary | undefined> {
  return (
    (await implement(story)) ??
    (await check(story)) ??
    (await judge(story)) ??
    (await approve(story)) ??
    (await land(story))
  );
}
