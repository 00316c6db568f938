// Reading and writing the `Status` of a story in BACKLOG.md.
import type { StoryStatus } from '../../domain/story.ts';
import { oneLine, type TextEdit } from '../../domain/text.ts';
import { insertion } from '../edit.ts';
import { isQualified } from '../qualifiers.ts';
import { Notes } from '../reader-types.ts';
import { EVERYDAY_WORDS, excluded, OPEN, plainWords, statusFromWords } from '../status-words.ts';
import type { Label } from './labels.ts';
import { BULLET, type Heading, type Markdown, type MarkdownLine } from './markdown.ts';

/** A status, with the text on either side of it. */
interface Word extends TextEdit {
  before: string;
  after: string;
}

const LONGEST_STATUS = 200;
/** Follows a tick that would else be in doubt, as where `todo (backend only)` is ticked. */
const LANDED = ' <!-- landed -->';
/** What precedes the last status of `todo → doing → done`. */
const EARLIER_STATUSES = /^[^(,;:—–]*(?:→|[-=]>) ?(?=[*_`]*[\p{L}✅])/u;
const DETAIL = / (?:(?:in|on|by|via|until|to|since)\b|v?\d).*$/i;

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
): TextEdit[] {
  const stated = statusLabels(labels);
  if (stated.length > 0 || !heading) {
    const isStale = (label: Label, index: number): boolean =>
      index === 0 || (statusOf(label, new Notes()).state === 'done') !== done;
    return stated.filter(isStale).map((label) => rewrite(label, done, word));
  }

  const sibling = labels.find(({ line, staysInBody }) => !staysInBody && BULLET.test(line.text))?.line;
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
  const word = wordOf(label);
  // "Blocked by A1" is a dependency, which the story's hints have.
  if (/^blocked (by|on) /i.test(word.text)) return OPEN;
  const name = word.text.replace(DETAIL, '');
  const status = statusFromWords(name, EVERYDAY_WORDS, label.line.number, notes);
  const after = word.text.slice(name.length) + word.after;
  const isClear =
    status.state === 'done'
      ? after.startsWith(LANDED) || isClearlyDone(label, { ...word, after })
      : status.state === 'excluded' || isClearlyOpen(word);
  if (isClear) return status;
  const reason = `its status "${oneLine(label.value, 60)}" is in doubt`;
  notes.warn(
    label.line.number,
    `This story is left out, because ${reason}. Write "Status: done" or "Status: todo".`,
  );
  return excluded(reason);
}

function isClearlyDone({ isExample }: Label, { before, after }: Word): boolean {
  return !isExample && !isStruck(before) && !isQualified(after.split('<!--')[0] ?? '');
}

/** Work that was done once, as in `done → todo`, may need only a part of it done again. */
function isClearlyOpen({ before, after }: Word): boolean {
  const wasDone = /[→>]/.test(before) && EVERYDAY_WORDS.done.test(plainWords(before));
  return !wasDone && !isStruck(before) && !/^[*_` ]*\?/.test(after);
}

function isStruck(before: string): boolean {
  return before.split('~~').length % 2 === 0;
}

/** In the body, a word other than `todo` is struck out rather than replaced, since the hash needs it. */
function rewrite(label: Label, done: boolean, word: string): TextEdit {
  const old = wordOf(label);
  const { start } = old;
  const end = old.end + (old.after.startsWith(LANDED) ? LANDED.length : 0);
  const proof = done && (end > old.end || !isClearlyDone(label, old)) ? LANDED : '';
  const before = label.line.text.slice(0, start - label.line.start);
  if (!label.staysInBody) {
    const gap = !label.value && /[^\s|]$/.test(before) ? ' ' : '';
    return { start, end, text: gap + word + proof };
  }
  if (done) return { start, end, text: (old.text === 'todo' ? 'done' : `~~${old.text}~~ done`) + proof };
  const [struck = '', earlier = 'todo'] = /~~([^~]*)~~ $/.exec(before) ?? [];
  return { start: start - struck.length, end, text: earlier };
}

/** The status itself, without the emphasis around it, earlier ones before it or a remark after it. */
function wordOf({ value, start }: Label): Word {
  const whole = value.slice(0, LONGEST_STATUS).split('<!--')[0]?.trim() ?? '';
  const skipped = /~~[^~]+~~ ?(?=.*[\p{L}✅])/u.exec(whole);
  const afterStruck =
    skipped && !/\p{L}/u.test(whole.slice(0, skipped.index)) ? skipped.index + skipped[0].length : 0;
  const from = Math.max(afterStruck, EARLIER_STATUSES.exec(whole)?.[0].length ?? 0);
  const written = whole.slice(from);
  const word = /\[[xX]\]$|[\p{L}\p{N}]+(?:[ _'’/-][\p{L}\p{N}]+){0,9}/u.exec(written);
  const text = word?.[0] ?? written;
  const at = from + (word?.index ?? 0);
  const [before, after] = [value.slice(0, at), value.slice(at + text.length)];
  return { start: start + at, end: start + at + text.length, text, before, after };
}
