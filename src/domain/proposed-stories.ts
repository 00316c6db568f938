import type { Reply } from './agent-reply.ts';
import type { Story } from './story.ts';

/** Renames stories whose ids are taken, since each round of planning tends to count from one again. */
export function withFreeIds(stories: Story[], taken: string[], prefix = ''): Story[] {
  const wanted = new Map(stories.map(({ id }) => [id, id.startsWith(prefix) ? id : prefix + id]));
  const wishes = new Set(wanted.values());
  const used = new Set(taken);
  const ids = new Map<string, string>();
  for (const [id, wish] of wanted) {
    let free = wish;
    for (let n = 2; used.has(free) || (free !== wish && wishes.has(free)); n++) free = `${wish}-${n}`;
    used.add(free);
    ids.set(id, free);
  }
  const renamed = (id: string): string => ids.get(id) ?? id;
  return stories.map((story) => ({
    ...story,
    id: renamed(story.id),
    dependsOn: story.dependsOn.map(renamed),
  }));
}

/** Has the ledger entries close once all of the stories have landed: one closes them, and waits for the others. */
export function closingAll(stories: Story[], entries: string[]): Story[] {
  const needed = new Set(stories.flatMap(({ dependsOn }) => dependsOn));
  const last = stories.findLast(({ id }) => !needed.has(id));
  const others = stories.filter((story) => story !== last).map(({ id }) => id);
  return stories.map((story) => (story === last ? { ...story, closes: entries, dependsOn: others } : story));
}

export function entriesNamedIn({ resolved, stories }: Reply): string[] {
  return [...resolved, ...stories.flatMap(({ closes }) => closes)];
}
