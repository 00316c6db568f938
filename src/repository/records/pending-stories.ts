import * as z from 'zod';
import { type FiledStory, newStory } from '../../domain/story.ts';
import type { Records } from '../git/types.ts';
import { listRecord } from './json-list.ts';
import { storyKey } from './story-key.ts';

const strings = z.array(z.string());

// It has no field for a command, so none can reach a run through a record.
const pendingSchema = z.object({
  branch: z.string(),
  backlog: z.string(),
  id: z.string(),
  hash: z.string(),
  title: z.string(),
  body: z.string(),
  criteria: z.array(z.object({ text: z.string() })),
  dependsOn: strings,
  priority: z.number(),
  paths: strings,
  closes: strings,
  repository: z.string(),
  about: strings.optional(),
});

/** Stories that Tidemill made (fixes, a goal's, a sweep's) and that no backlog would bring back after a stop. */
const pending = listRecord('pending.json', pendingSchema);

export async function pendingStories(records: Records, branch: string): Promise<FiledStory[]> {
  const entries = (await pending.read(records)).filter((entry) => entry.branch === branch);
  return entries.map(({ branch, backlog, about, ...fields }) => ({ ...newStory(fields), backlog, about }));
}

export async function addPending(records: Records, branch: string, stories: FiledStory[]): Promise<void> {
  if (stories.length === 0) return;
  const added = stories.map((story) => pendingSchema.parse({ ...story, branch }));
  await pending.update(records, 'Keep the stories that a run made', (known) => [
    ...without(known, branch, stories),
    ...added,
  ]);
}

export async function dropPending(records: Records, branch: string, stories: FiledStory[]): Promise<void> {
  if (stories.length === 0) return;
  await pending.update(records, 'Forget the stories that are settled', (known) =>
    without(known, branch, stories),
  );
}

function without(
  entries: z.infer<typeof pendingSchema>[],
  branch: string,
  stories: FiledStory[],
): typeof entries {
  const keys = new Set(stories.map(storyKey));
  return entries.filter((entry) => entry.branch !== branch || !keys.has(storyKey(entry)));
}
