import { closest } from 'fastest-levenshtein';
import { Refusal } from '../domain/refusal.ts';
import { oneLine } from '../domain/text.ts';
import type { RunView, StoryView } from '../domain/view.ts';

export function storyIn(view: RunView, id: string): StoryView {
  const story = view.stories.find((candidate) => candidate.id === id);
  if (story) return story;
  const ids = view.stories.map((known) => known.id);
  const nearest = ids.length > 0 ? `The nearest is ${closest(id, ids)}. ` : '';
  throw new Refusal({
    cause: `The run has no story "${oneLine(id)}".`,
    remedy: `${nearest}\`tidemill status\` lists its stories.`,
  });
}

/** The stories still to do that need this one, directly or through others. */
export function dependantsOf({ stories }: RunView, id: string): string[] {
  const open = stories.filter(({ state, selected }) => selected && state !== 'landed' && state !== 'skipped');
  const reached = new Set([id]);
  for (const needed of reached) {
    for (const story of open) if (story.dependsOn.includes(needed)) reached.add(story.id);
  }
  return [...reached].slice(1);
}
