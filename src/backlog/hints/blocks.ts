// "Blocks: A3" states a dependency from its other end.
import type { Story } from '../../domain/story.ts';
import type { Notes } from '../reader-types.ts';
import type { MarkdownLine } from '../syntax/markdown.ts';
import { addDependencies, type FindStory, inQuotes, storiesNamedIn } from './hint.ts';
import { wordsToRead } from './remarks.ts';

const BLOCKS = /(?:^[>*+•\s-]{0,20}|[|·(] ?)[*_]{0,2}blocks[*_]{0,2}:[*_]{0,2}([^|·)]*)/i;

export function addBlocked(
  stories: { story: Story; lines: MarkdownLine[] }[],
  find: FindStory,
  notes: Notes,
): void {
  const blockers = new Map(stories.map(({ story }) => [story.id, [] as string[]]));
  for (const { story, lines } of stories)
    for (const { text, hidden, number } of lines) {
      const named = !hidden && /blocks/i.test(text) ? BLOCKS.exec(wordsToRead(text))?.[1] : undefined;
      const { ids, unknown } = storiesNamedIn(named, find);
      notes.count('dependencies', ids.length);
      for (const id of ids) blockers.get(id)?.push(story.id);
      const missing = unknown.find((name) => /\d/.test(name));
      if (missing && story.status.state !== 'done')
        notes.warn(number, `${inQuotes(missing)} is not a story, so it does not wait for ${story.id}.`);
    }
  for (const { story } of stories) addDependencies(story, blockers.get(story.id) ?? []);
}
