// Reading and writing the `Status` of a story in BACKLOG.md.
import type { StoryStatus } from '../../domain/story.ts';
import { insertion } from '../edit.ts';
import { type Edit, Notes } from '../reader-types.ts';
import { EVERYDAY_WORDS, excluded, OPEN, statusFromWords } from '../status-words.ts';
import type { Label } from './labels.ts';
import { BULLET, type Heading, type Markdown, type MarkdownLine } from './markdown.ts';

const LONGEST_STATUS = 200;

/** Where statuses disagree, the story is not built. A label of its own comes before one in its text. */
export function statusInLabels(labels: Label[], notes: Notes): StoryStatus {
  const [label, ...others] = statusLabels(labels);
  if (!label) return OPEN;
  const status = statusOf(label, notes);
  const other = status.state === 'open' && others.find((each) => statusOf(each, notes).state !== 'open');
  if (!other) return status;
  notes.warn(
    other.line.number,
    `This status disagrees with that on line ${label.line.number}, so the story is left out.`,
  );
  return excluded('its statuses disagree');
}

/** A line of the body as it is while its story is open, so that a tick does not change the story's hash. */
export function withoutTick(line: MarkdownLine, label: Label | undefined): string {
  if (!label || wordOf(label).text !== 'done') return line.text;
  const { start, end, text } = rewrite(label, false, 'todo');
  return line.text.slice(0, start - line.start) + text + line.text.slice(end - line.start);
}

/** Replaces the story's statuses, or adds the label under a heading that has none. */
export function setStatus(
  { lines }: Markdown,
  heading: Heading | undefined,
  labels: Label[],
  { done, word, lineEnd }: { done: boolean; word: string; lineEnd: string },
): Edit[] {
  const stated = statusLabels(labels);
  if (stated.length > 0 || !heading) {
    const isStale = (label: Label, index: number): boolean =>
      index === 0 || (statusOf(label, new Notes()).state === 'done') !== done;
    return stated.filter(isStale).map((label) => rewrite(label, done, word));
  }

  const sibling = labels.find(({ line }) => BULLET.test(line.text))?.line;
  if (sibling)
    return [insertion(sibling.start, `${BULLET.exec(sibling.text)?.[0] ?? ''}**Status:** ${word}${lineEnd}`)];

  const { start, text } = lines[heading.first - 2] ?? heading.line;
  const gap = (lines[heading.first - 1]?.indent ?? Infinity) === Infinity ? '' : lineEnd;
  return [insertion(start + text.length, `${lineEnd}${lineEnd}- **Status:** ${word}${gap}`)];
}

function statusLabels(labels: Label[]): Label[] {
  return labels
    .filter(({ name }) => name === 'status')
    .sort((a, b) => Number(a.staysInBody) - Number(b.staysInBody));
}

function statusOf(label: Label, notes: Notes): StoryStatus {
  const { text } = wordOf(label);
  // "Blocked by A1" is a dependency, which the story's hints have.
  if (/^blocked (by|on) /i.test(text)) return OPEN;
  const word = text.replace(/ (?:(?:in|on|by|until|to|since)\b|v?\d).*$/i, '');
  return statusFromWords(word, EVERYDAY_WORDS, label.line.number, notes);
}

/** In the body, a word other than `todo` is struck out rather than replaced, since the hash needs it. */
function rewrite(label: Label, done: boolean, word: string): Edit {
  const old = wordOf(label);
  if (!label.staysInBody) {
    const gap =
      !label.value && /[^\s|]$/.test(label.line.text.slice(0, label.start - label.line.start)) ? ' ' : '';
    return { ...old, text: gap + word };
  }
  if (done) return { ...old, text: old.text === 'todo' ? 'done' : `~~${old.text}~~ done` };
  const before = label.line.text.slice(0, old.start - label.line.start);
  const [struck = '', earlier = 'todo'] = /~~([^~]*)~~ $/.exec(before) ?? [];
  return { start: old.start - struck.length, end: old.end, text: earlier };
}

/** The status itself, without the emphasis around it, a struck one before it or a remark after it. */
function wordOf({ value, start }: Label): Edit {
  const whole = value.slice(0, LONGEST_STATUS).split('<!--')[0]?.trim() ?? '';
  const skipped = /~~[^~]*~~ ?(?=.*[\p{L}✅])/u.exec(whole);
  const from =
    skipped && !/\p{L}/u.test(whole.slice(0, skipped.index)) ? skipped.index + skipped[0].length : 0;
  const written = whole.slice(from);
  const word = /[\p{L}\p{N}]+(?:[ _'’/-][\p{L}\p{N}]+){0,9}/u.exec(written);
  const text = word?.[0] ?? written;
  const offset = start + from + (word?.index ?? 0);
  return { start: offset, end: offset + text.length, text };
}
