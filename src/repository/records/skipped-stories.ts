import * as z from 'zod';
import type { FiledStory } from '../../domain/story.ts';
import type { Records } from '../git/types.ts';
import { listRecord } from './json-list.ts';
import { storyKey } from './story-key.ts';

/** The stories that a person has skipped, so that no later run lands one unasked. */
const skips = listRecord('skips.json', z.object({ branch: z.string(), story: z.string() }));

/** Gives a test for whether a story, with the text that it has now, is skipped. */
export async function readSkips(records: Records, branch: string): Promise<(story: FiledStory) => boolean> {
  const entries = (await skips.read(records)).filter((entry) => entry.branch === branch);
  const keys = new Set(entries.map(({ story }) => story));
  return (story) => keys.has(storyKey(story));
}

/** Notes for each of these stories whether it is skipped. */
export async function keepSkips(
  records: Records,
  branch: string,
  choices: { story: FiledStory; skipped: boolean }[],
): Promise<void> {
  const wasSkipped = await readSkips(records, branch);
  const changed = choices.filter(({ story, skipped }) => skipped !== wasSkipped(story));
  if (changed.length === 0) return;
  const keys = new Set(changed.map(({ story }) => storyKey(story)));
  await skips.update(records, 'Note which stories are skipped', (known) => [
    ...known.filter((entry) => entry.branch !== branch || !keys.has(entry.story)),
    ...changed.filter(({ skipped }) => skipped).map(({ story }) => ({ branch, story: storyKey(story) })),
  ]);
}
