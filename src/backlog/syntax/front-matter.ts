// A status in front matter is found by its line, because the rest of what people and agents write may not parse.
import type { TextEdit } from '../../domain/text.ts';
import { insertion } from '../edit.ts';
import { lineEndOf } from './lines.ts';

/** With its two lines of dashes; empty where there is none. */
export function frontMatterOf(text: string): string {
  return /^--- *[\r\n][^]*?[\r\n]---/.exec(text)?.[0] ?? '';
}

export function statusInFrontMatter(text: string): TextEdit | undefined {
  const match = /^(status: {0,20}['"]?)([^'"#\r\n]{0,200}[^'"#\s])?/im.exec(frontMatterOf(text));
  if (!match) return undefined;
  const [whole, label = '', word = ''] = match;
  return { start: match.index + label.length, end: match.index + whole.length, text: word };
}

/** Adds the line, or all of the front matter, if it is missing. */
export function setStatusInFrontMatter(text: string, word: string): TextEdit {
  const lineEnd = lineEndOf(text);
  const token = statusInFrontMatter(text);
  if (token) return { ...token, text: text[token.start - 1] === ':' ? ` ${word}` : word };
  return frontMatterOf(text)
    ? insertion(text.indexOf(lineEnd), `${lineEnd}status: ${word}`)
    : insertion(0, ['---', `status: ${word}`, '---', '', ''].join(lineEnd));
}
