import type { Outcome, StoryInput } from '../domain/protocol.ts';
import type { Setback } from '../domain/repair.ts';
import { asChild } from './child/child.ts';
import { implement } from './story/implement.ts';
import { open, type Story } from './story/in-hand.ts';
import { merge, revert } from './story/landing.ts';
import { plan } from './story/plan.ts';
import { repair } from './story/repair.ts';
import { approve, check, judge } from './story/verify.ts';

/** Takes one story from its text to the integration branch. */
export function story(input: StoryInput): Promise<Outcome> {
  return asChild(input, input.story, async (child) =>
    input.occasion === 'revert' ? revert(child, input) : deliver(await open(child, input)),
  );
}

async function deliver(story: Story): Promise<Outcome> {
  await plan(story);
  for (;;) {
    const setback = await attempt(story);
    if (!setback) return { kind: 'done' };
    const parts = await repair(story, setback);
    if (parts) return { kind: 'split', parts };
  }
}

/** Each step passes the work on, or gives the reason why it goes no further. */
async function attempt(story: Story): Promise<Setback | undefined> {
  return (
    (await implement(story)) ??
    (await check(story)) ??
    (await judge(story)) ??
    (await approve(story)) ??
    (await merge(story))
  );
}
