// Whether a backlog with a story written into it reads as it should.
import { reachable } from '../../domain/story-graph.ts';
import type { Backlog, Story } from '../../domain/story.ts';
import type { StoryDraft } from './draft.ts';

/** The added story, or a clause that says what is wrong. */
export function addedStory(draft: StoryDraft, before: Backlog, after: Backlog): Story | string {
  const now = new Map(after.stories.map((story) => [story.id, story]));
  const changed = before.stories.find((story) => essenceOf(story) !== essenceOf(now.get(story.id)));
  if (changed) return `it would change the story ${changed.id}`;
  const old = new Set(before.stories.map(({ id }) => id));
  const [story, another] = after.stories.filter(({ id }) => !old.has(id));
  if (!story) return 'it would not be read as a story';
  if (another) return 'it would be read as several stories';
  if (story.status.state === 'done') return 'it would be read as done';
  if (story.status.state === 'excluded') return `it would be left out, because ${story.status.reason}`;
  if (checksOf(story) !== checksOf(draft)) return `the format ${after.format} has no place for a Check`;

  const awaited = reachable(story.dependsOn, (id) => now.get(id)?.dependsOn ?? []);
  const missed = draft.after.find(({ id, status }) => status.state !== 'done' && !awaited.has(id));
  return missed ? `it would not wait for ${missed.id}` : story;
}

function essenceOf(story: Story | undefined): string {
  return JSON.stringify(story && [story.hash, story.status, story.dependsOn]);
}

function checksOf({ criteria }: Pick<Story, 'criteria'>): string {
  return JSON.stringify(criteria.flatMap(({ check }) => check ?? []));
}
