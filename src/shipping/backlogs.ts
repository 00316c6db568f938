import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadBacklog } from '../backlog/index.ts';
import { Refusal } from '../domain/refusal.ts';
import type { Backlog, Story } from '../domain/story.ts';

/** The user's backlogs as they are now, by the path that commits name them by. One that cannot be read is left out. */
export async function readBacklogs(
  root: string,
  paths: string[],
  pinned: Backlog | undefined,
): Promise<Map<string, Backlog>> {
  const backlogs = new Map<string, Backlog>();
  for (const file of new Set(paths)) {
    const before = pinned?.path === file && pinned.stories.length > 0 ? pinned : undefined;
    const today = await loadBacklog({
      root,
      file: path.resolve(root, file),
      format: before?.format,
      order: before?.order,
    }).catch((error: unknown) => {
      if (error instanceof Refusal) return before;
      throw error;
    });
    if (today)
      backlogs.set(file, { ...today, stories: today.stories.map((story) => asLanded(story, before)) });
  }
  return backlogs;
}

/** A story that the user has edited still gets its tick, unless a new title and new criteria make it other work. */
function asLanded(story: Story, pinned: Backlog | undefined): Story {
  const landed = pinned?.stories.find(({ id }) => id === story.id);
  if (!landed || (landed.title !== story.title && !isDeepStrictEqual(landed.criteria, story.criteria)))
    return story;
  return { ...story, hash: landed.hash, dependsOn: landed.dependsOn };
}
