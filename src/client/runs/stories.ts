import { closest } from 'fastest-levenshtein';
import { Refusal } from '../../domain/refusal.ts';
import type { RunView, StoryView } from '../../domain/run-view.ts';
import { allDependants } from '../../domain/story-graph.ts';
import { oneLine } from '../../domain/text.ts';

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
export function storiesBlockedBy({ stories }: RunView, id: string): string[] {
  const open = stories.filter(({ state, selected }) => selected && state !== 'landed' && state !== 'skipped');
  return allDependants(open, id);
}
