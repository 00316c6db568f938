// Renders a prompt in sections, so that a session which goes on can be sent only those that are new to it.
// The cuts are made in the templates, and so a heading inside a plan or a diff never makes one.
import Mustache from 'mustache';
import { randomUUID } from 'node:crypto';
import type { Templates } from '../../domain/rules.ts';
import { digest } from '../../system/files.ts';

export interface RenderedPrompt {
  whole: string;
  /** Without what the session has heard. */
  news: string;
  /** Names all that the whole says. */
  keys: string[];
}

interface Piece {
  text: string;
  key: string;
}

/** Its own text is the same whichever items it lists. */
interface Section {
  key: string;
  pieces: Piece[];
}

// No value can hold these.
const [CUT, ITEM] = [randomUUID(), randomUUID()];
const KEY_LENGTH = 16;

/** A section starts at each heading of a template, and after each partial. `heard` is the keys of an earlier prompt. */
export function renderPrompt(
  template: string,
  view: object,
  partials: Templates,
  heard: string[] = [],
): RenderedPrompt {
  const partial = (name: string): string => `${cutAtHeadings(partials[name] ?? '')}${CUT}`;
  const marked = Mustache.render(cutAtHeadings(template), view, partial, { escape: String });
  const sections = marked.split(CUT).map(sectionOf);
  return {
    whole: textOf(sections.flatMap(({ pieces }) => pieces)),
    news: textOf(sections.flatMap((section) => newsIn(section, heard))),
    keys: [...new Set(sections.flatMap(({ pieces }) => pieces.map(({ key }) => key)))],
  };
}

/** A value for a template, of which a session gets only the new items. One that has moved counts as new. */
export function promptList(items: string[], separator: string): string {
  const item = (text: string, at: number): string =>
    markedItem(`${at > 0 ? separator : ''}${text}`, items[at - 1] ?? '');
  return items.map(item).join('');
}

/** A value that tells of something that has happened. On another occasion, the same words are news again. */
export function promptEvent(text: string | undefined, occasion: unknown): string {
  return text ? markedItem(text, JSON.stringify(occasion)) : '';
}

function markedItem(text: string, context: string): string {
  return `${ITEM}${digest(`${context}\0${text}`, KEY_LENGTH)}${text}${ITEM}`;
}

function cutAtHeadings(template: string): string {
  return template.replace(/^(?=#{2,} )/gm, CUT);
}

function sectionOf(marked: string): Section {
  const parts = marked.split(ITEM);
  const isItem = (at: number): boolean => at % 2 === 1;
  const own = parts.filter((_, at) => !isItem(at)).join('');
  const key = digest(own.trim(), KEY_LENGTH);
  const pieces = parts.map((text, at) =>
    isItem(at) ? { key: text.slice(0, KEY_LENGTH), text: text.slice(KEY_LENGTH) } : { key, text },
  );
  return { key, pieces };
}

/** New items come with the text around them, which says what they are. */
function newsIn({ key, pieces }: Section, heard: string[]): Piece[] {
  if (!heard.includes(key)) return pieces;
  const isNew = (piece: Piece): boolean => !heard.includes(piece.key);
  return pieces.some(isNew) ? pieces.filter((piece) => piece.key === key || isNew(piece)) : [];
}

function textOf(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join('');
}
