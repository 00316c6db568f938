// People say in many ways that work is not to be built, or must wait. Each way gives a hint.
import type { Story } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import type { Notes } from '../reader-types.ts';
import { DONE, excluded, type Meaning, plainWords } from '../status-words.ts';
import { idsOf } from '../syntax/label-values.ts';

export interface Hint {
  meaning: Meaning | 'dependency';
  line: number;
  /** A clause about the story, such as "it is struck out". */
  reason: string;
  /** Whether every reader would take it so. */
  sure: boolean;
  /** What the story waits for, as it is written. */
  awaited?: string;
}

/** Gives the id of the story that goes by a name. */
export type FindStory = (name: string) => string | undefined;

/** What a story says of itself besides its hints: nothing, an empty box, or a status that means open. */
export type OwnStatus = 'none' | 'box' | 'label';

export const STORY_NOUN = /^(tasks?|story|stories|items?|issues?|tickets?|steps?|features?|bugs?)$/i;
const DENIES_DONE = new Set<Hint['meaning']>(['dropped', 'blocked']);

/** Adds the dependencies that the hints name, and keeps an open story from running if they say so. */
export function applyHints(story: Story, hints: Hint[], own: OwnStatus, find: FindStory, notes: Notes): void {
  const named = hints.map((hint) => ({ hint, ...storiesNamedIn(hint.awaited, find) }));
  addDependencies(
    story,
    named.flatMap(({ ids }) => ids),
  );
  if (story.status.state !== 'open') return;

  for (const { hint, unknown } of named) {
    if (hint.awaited !== undefined && unknown.length === 0) continue;
    // What a story depends on is as often a library as another story.
    if (hint.meaning === 'dependency' && !/^#?\p{Lu}*[-_]?\d/u.test(unknown[0] ?? '')) {
      notes.warn(
        hint.line,
        `${inQuotes(unknown.join(' '))} is not a story, so ${story.id} does not wait for it.`,
      );
      continue;
    }
    const isFinal = hint.meaning === 'done' || hint.meaning === 'dropped';
    const deniesDone = (other: Hint): boolean =>
      other.line !== hint.line && DENIES_DONE.has(other.meaning) && setsAside(other, find);
    const isDenied = (isFinal && own === 'label') || (hint.meaning === 'done' && hints.some(deniesDone));
    const isClear = hint.sure && unknown.length === 0 && !isDenied;
    story.status = isClear && hint.meaning === 'done' && own === 'none' ? DONE : excluded(hint.reason);
    if (!isClear)
      notes.warn(
        hint.line,
        `${story.id} is left out, because ${hint.reason}. If it is to be built, change that.`,
      );
    return;
  }
}

export function addDependencies(story: Story, ids: string[]): void {
  story.dependsOn = [...new Set([...story.dependsOn, ...ids.filter((id) => id !== story.id)])];
}

/** Whether a hint says more than that its item comes after other items of the backlog. */
export function setsAside(hint: Hint, find: FindStory): boolean {
  if (hint.meaning === 'dependency') return false;
  return hint.awaited === undefined || storiesNamedIn(hint.awaited, find).unknown.length > 0;
}

/** Finds stories by these names, however they are cased or joined. The first to have a name keeps it. */
export function finderOf(names: [name: string, id: string][]): FindStory {
  const ids = new Map(names.toReversed().map(([name, id]) => [plainWords(name), id]));
  ids.delete('');
  return (name) => ids.get(plainWords(name));
}

export function inQuotes(text: string): string {
  return `"${oneLine(text, 60)}"`;
}

export function storiesNamedIn(
  awaited: string | undefined,
  find: FindStory,
): { ids: string[]; unknown: string[] } {
  if (awaited === undefined) return { ids: [], unknown: [] };
  const titled = find(awaited);
  if (titled) return { ids: [titled], unknown: [] };
  const names = idsOf(awaited.replace(/(?: [-—–] |: |\. |, which | because ).*/g, '')).filter(
    (name) => !STORY_NOUN.test(name),
  );
  return { ids: names.flatMap((name) => find(name) ?? []), unknown: names.filter((name) => !find(name)) };
}
