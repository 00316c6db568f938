// What a commit's message says about stories: writing it, and reading it back.
import type { FiledStory } from '../../domain/story.ts';
import { clip, oneLine, parseJson, unicodeEscape, withoutControls } from '../../domain/text.ts';

export type StoryKey = Pick<FiledStory, 'id' | 'backlog' | 'hash'>;

/** What a commit's trailers say: that it lands a story, revises one or reverts one. */
export interface Mark extends StoryKey {
  done: boolean;
  /** Set if it is about this one revision, and leaves the story as done as it was. */
  revision?: string;
}

export interface Reversal {
  commit: string;
  /** For a merge: the parent that was kept. */
  mainline?: string;
}

const LONGEST_SUMMARY = 4000;
const TRAILER = /^[\w-]+: /;
// A squash indents the messages that it joins.
const MARK =
  /^[ \t]*Tidemill-(Story|Revises|Revert): (.+)\r?\n[ \t]*Tidemill-Backlog: (.+)\r?\n[ \t]*Tidemill-Hash: (.+)(?:\r?\n[ \t]*Tidemill-Revision: (.+))?/gm;
const REVERSAL =
  /^[ \t]*This reverts commit ([0-9a-f]{7,64})\b(?:, reversing\s+changes made to ([0-9a-f]+))?.*/gm;

/** Without a `subject` of the implementer's, the story's title stands in. */
export function storyMessage(template: string, story: FiledStory, summary: string, subject = ''): string {
  const ownSubject = oneLine(subject.trim().split(/[\r\n]/)[0] ?? '');
  const values = {
    id: oneLine(story.id),
    title: oneLine(story.title),
    subject: ownSubject || oneLine(story.title),
    backlog: story.backlog,
    summary: clip(summary.trim(), LONGEST_SUMMARY),
  };
  const fill = (text: string): string =>
    text.replace(/\{(id|title|subject|summary|backlog)\}/g, (_, name: keyof typeof values) =>
      withoutCredits(values[name]),
    );
  const filled = sanitise(fill(template)) || sanitise(values.id);
  // Any other first line would be the same as that of the story's own commit.
  const isOwn = ownSubject !== '' && /^\s*.*\{subject\}/.test(template);
  const text = story.revision && !isOwn ? filled.replace(/$/m, ' (revised)') : filled;
  // Trailers of the user's own must share the last paragraph with ours, or git would not see them.
  const [, ...paragraphs] = template.trim().split(/\n{2,}/);
  const endsInTrailers = paragraphs
    .at(-1)
    ?.split('\n')
    .every((line) => TRAILER.test(line) && !line.includes('{summary}'));
  const ours = story.revision
    ? `${trailers('Revises', story)}Tidemill-Revision: ${encode(story.revision.id)}\n`
    : trailers('Story', story);
  return `${text}${endsInTrailers ? '\n' : '\n\n'}${ours}`;
}

export function revertMessage(story: FiledStory, commit: string, text: string): string {
  const subject = sanitise(`Revert "${oneLine(`${story.id}: ${story.title}`)}"`);
  const paragraphs = [
    subject,
    `This reverts commit ${commit}.`,
    sanitise(withoutCredits(text)),
    trailers('Revert', story),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

/** Oldest first. */
export function marksIn(message: string): Mark[] {
  const marks = [...message.matchAll(MARK)].map(
    ([, kind, id = '', backlog = '', hash = '', revision = '']) => ({
      id: decode(id),
      backlog: decode(backlog),
      hash: decode(hash),
      done: kind !== 'Revert',
      ...(kind === 'Revises' && { revision: decode(revision) }),
    }),
  );
  const newestFirst = /^ {4}Tidemill-/m.test(message) && /^commit [0-9a-f]{40}/m.test(message);
  return newestFirst ? marks.reverse() : marks;
}

export function reversalsIn(message: string): Reversal[] {
  return [...message.matchAll(REVERSAL)].map(([, commit = '', mainline]) => ({ commit, mainline }));
}

/** Text in which nothing can be read as a trailer of Tidemill's, or as a revert. */
export function withoutMarks(text: string): string {
  return text.replace(/(Tidemill)-(?=\w+\s*:)/gi, '$1 ').replace(/(This) reverts (?=commit)/gi, '$1 undoes ');
}

export function hasOurTrailers(message: string): boolean {
  return /^\s*Tidemill-\w+\s*:/im.test(message);
}

/** What a person wrote in a revert, besides what git and Tidemill put there. */
export function reasonIn(message: string): string {
  const [subject = '', ...body] = message.split('\n');
  const own = /^(Revert|Reapply) "/.test(subject) ? body : [subject, ...body];
  return own.join('\n').replace(REVERSAL, '').replace(MARK, '').trim();
}

export function trailerKey({ backlog, id, hash }: StoryKey): string {
  return [backlog, id, hash].join('\0');
}

/** Tells a story's own landing from each of its revisions. */
export function landingKey(mark: StoryKey & Pick<Mark, 'revision'>): string {
  return mark.revision === undefined ? trailerKey(mark) : `${trailerKey(mark)}\0${mark.revision}`;
}

function trailers(kind: 'Story' | 'Revises' | 'Revert', { id, backlog, hash }: StoryKey): string {
  return `Tidemill-${kind}: ${encode(id)}\nTidemill-Backlog: ${encode(backlog)}\nTidemill-Hash: ${encode(hash)}\n`;
}

/** Git stops reading trailers at a line of dashes. */
function sanitise(text: string): string {
  return withoutMarks(withoutControls(text))
    .replace(/[\u2028\u2029]/g, '\n')
    .replace(/-{3,}/g, '--')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** Only the template can sign off, or name a co-author. */
function withoutCredits(text: string): string {
  return withoutControls(text).replace(/^([ \t]*[\w-]+-by)[ \t]*:/gim, '$1');
}

function encode(value: string): string {
  if (value === oneLine(value, Infinity) && /^[^"]/.test(value)) return value;
  return JSON.stringify(value).replace(/[\u2028\u2029]/g, unicodeEscape);
}

function decode(value: string): string {
  const parsed = parseJson(value);
  return typeof parsed === 'string' ? parsed : value.trim();
}
