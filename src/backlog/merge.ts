import { Refusal } from '../domain/refusal.ts';
import { cycles, describeCycle, reachable } from '../domain/story-graph.ts';
import type { Backlog, Story } from '../domain/story.ts';

/**
 * The pinned backlog with today's version of the stories that are to be read again, and of the new ones that those
 * need. One that today's backlog lacks is gone.
 */
export function mergeBacklogs(
  pinned: Backlog,
  today: Backlog,
  isReadAgain: (id: string) => boolean,
): Backlog {
  const [old, now] = [storiesById(pinned), storiesById(today)];
  const ids = [...new Set([...now.keys(), ...old.keys()])];
  const needs = (id: string): string[] => (now.get(id)?.dependsOn ?? []).filter((other) => !old.has(other));
  const read = reachable(ids.filter(isReadAgain), needs);
  const stories = ids.flatMap((id) => (read.has(id) ? now.get(id) : old.get(id)) ?? []);
  const [cycle] = cycles(stories.filter(({ status }) => status.state === 'open'));
  if (cycle) {
    const cause = `With the stories that the run keeps as they were, there is a circular dependency: ${describeCycle(cycle)}.`;
    throw new Refusal({ file: today.path, cause, remedy: 'Remove one of these dependencies.' });
  }
  return {
    ...today,
    stories,
    documents: { ...pinned.documents, ...today.documents },
    statusFiles: [...new Set([...pinned.statusFiles, ...today.statusFiles])],
  };
}

/** The ids of the stories that only one of them has, or that differ in anything but their place in the file. */
export function differingStories(a: Pick<Backlog, 'stories'>, b: Pick<Backlog, 'stories'>): Set<string> {
  const [left, right] = [storiesById(a), storiesById(b)];
  const textOf = (story?: Story): string => JSON.stringify({ ...story, lines: undefined });
  return new Set(
    [...left.keys(), ...right.keys()].filter((id) => textOf(left.get(id)) !== textOf(right.get(id))),
  );
}

function storiesById({ stories }: Pick<Backlog, 'stories'>): Map<string, Story> {
  return new Map(stories.map((story) => [story.id, story]));
}
