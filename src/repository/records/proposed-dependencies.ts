import * as z from 'zod';
import type { FiledStory } from '../../domain/story.ts';
import type { StoryKey } from '../git/commit-message.ts';
import type { Records } from '../git/types.ts';
import { listRecord } from './json-list.ts';
import { storyKey } from './story-key.ts';

/** What the stories that an agent proposed depend on. They are in no backlog, and `accept` asks after they have landed. */
const dependencies = listRecord(
  'dependencies.json',
  z.object({ story: z.string(), dependsOn: z.array(z.string()) }),
);

export async function keepDependencies(records: Records, stories: FiledStory[]): Promise<void> {
  const entries = stories
    .filter(({ dependsOn }) => dependsOn.length > 0)
    .map((story) => ({ story: storyKey(story), dependsOn: story.dependsOn }));
  if (entries.length === 0) return;
  const keys = new Set(entries.map(({ story }) => story));
  await dependencies.update(records, 'Keep what the proposed stories depend on', (known) => [
    ...known.filter(({ story }) => !keys.has(story)),
    ...entries,
  ]);
}

export async function readDependencies(records: Records): Promise<(story: StoryKey) => string[]> {
  const byStory = new Map((await dependencies.read(records)).map((entry) => [entry.story, entry.dependsOn]));
  return (story) => byStory.get(storyKey(story)) ?? [];
}
