// Reading and writing the `Status` of a story in BACKLOG.md.
import type { StoryStatus } from '../../domain/story.ts';
import { insertion } from '../edit.ts';
import type { Edit, Notes } from '../reader-types.ts';
import { EVERYDAY_WORDS, OPEN, statusFromWords } from '../status-words.ts';
import type { Label } from './labels.ts';
import { BULLET, type Heading, type Markdown } from './markdown.ts';

export function statusIn(labels: Label[], notes: Notes): StoryStatus {
  const [label, again] = labels.filter(({ name }) => name === 'status');
  if (again) notes.warn(again.line.number, 'The story already has a status, so this one is ignored.');
  return label ? statusFromWords(wordOf(label).text, EVERYDAY_WORDS, label.line.number, notes) : OPEN;
}

/** Replaces the status, or adds the label where the story has none. */
export function setStatus(
  { lines }: Markdown,
  heading: Heading,
  labels: Label[],
  word: string,
  lineEnd: string,
): Edit {
  const label = labels.find(({ name }) => name === 'status');
  if (label)
    return { ...wordOf(label), text: !label.value && /\S$/.test(label.line.text) ? ` ${word}` : word };

  const sibling = labels.find(({ line }) => BULLET.test(line.text))?.line;
  if (sibling)
    return insertion(sibling.start, `${BULLET.exec(sibling.text)?.[0] ?? ''}**Status:** ${word}${lineEnd}`);

  const { start, text } = lines[heading.first - 2] ?? heading.line;
  const gap = (lines[heading.first - 1]?.indent ?? Infinity) === Infinity ? '' : lineEnd;
  return insertion(start + text.length, `${lineEnd}${lineEnd}- **Status:** ${word}${gap}`);
}

/** The status itself, without the emphasis around it or a remark after it. */
function wordOf({ value, start }: Label): Edit {
  const written = value.split('<!--')[0]?.trim() ?? '';
  const word = /[\p{L}\p{N}]+(?:[ _'’/-][\p{L}\p{N}]+){0,9}/u.exec(written);
  const text = word?.[0] ?? written;
  const offset = start + (word?.index ?? 0);
  return { start: offset, end: offset + text.length, text };
}
