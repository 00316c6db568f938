// Agents' text as a forge is to show it: its code stays code, and the rest mentions nobody, closes nothing, loads nothing
// and is no command.
import { codeSpan, escapeMarkdown, fenced, oneLine, withoutControls } from '../../domain/text.ts';

const CODE_BLOCK = /^[ \t]*(`{3,})[^`\n]*\n([^]*?)\n[ \t]*\1`*[ \t]*$/gm;
const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;
// A forge finds these in the rendered text, so a backslash does not hide them. Only code does.
const REFERENCE =
  /(?:https?:\/\/|www\.)[^\s`]*[^\s`.,;:!?)]|(?:[\w.-]{1,100}\/[\w.-]{1,100})?[#!]\d+|[\w.+-]{0,100}@[\w-]+(?:[./][\w-]+)*|GH-\d+/gi;
const LIST_ITEM = /^\s*(?:[-*+]|(\d{1,9})[.)])\s+/;

/** Paragraphs, lists and code blocks. */
export function forgeProse(text: string): string {
  const clean = withoutControls(text);
  const blocks = splitAt(
    clean,
    CODE_BLOCK,
    (prose) => proseBlocks(prose),
    ([, , code = '']) => [fenced(code)],
  );
  return blocks.join('\n\n');
}

/** One line, which may stand at the start of one. */
export function forgeLine(text: string): string {
  // A dollar sign can open a formula, inside which backticks are not code.
  const line = withCode(oneLine(text, Infinity), (plain) => escapeMarkdown(plain).replaceAll('$', '\\$'));
  return line.replace(/^(\d+(?=[.)](?: |$))|(?=[-+=/]))/, '$1\\');
}

/** A title is not Markdown, apart from its code spans. */
export function forgeTitle(text: string): string {
  return withCode(oneLine(text), (plain) => plain.replaceAll('`', "'"));
}

/** A forge breaks lines where the text does, so each paragraph and each item becomes one line. */
function proseBlocks(prose: string): string[] {
  const paragraphs = prose.split(/\n\s*\n/).filter((paragraph) => paragraph.trim());
  return paragraphs.map((paragraph) =>
    paragraph
      .trim()
      .split(/\n(?=[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t])/)
      .map((part) => {
        const [marker, number] = LIST_ITEM.exec(part) ?? [];
        return marker
          ? `${number ? `${number}.` : '-'} ${forgeLine(part.slice(marker.length))}`
          : forgeLine(part);
      })
      .join('\n'),
  );
}

function withCode(line: string, escape: (plain: string) => string): string {
  const outsideCode = (text: string): string[] =>
    splitAt(
      text,
      REFERENCE,
      (plain) => [escape(plain)],
      ([reference]) => [codeSpan(reference)],
    );
  const parts = splitAt(line, CODE_SPAN, outsideCode, ([, , code = '']) => [
    codeSpan(code.trim() || ' '),
  ]).filter(Boolean);
  // Two spans that touched would be read as one run of backticks.
  return parts.reduce(
    (text, part) => text + (text.endsWith('`') && part.startsWith('`') ? ' ' : '') + part,
    '',
  );
}

function splitAt(
  text: string,
  pattern: RegExp,
  between: (text: string) => string[],
  matched: (match: RegExpExecArray) => string[],
): string[] {
  const parts: string[] = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(...between(text.slice(end, match.index)), ...matched(match));
    end = match.index + match[0].length;
  }
  return [...parts, ...between(text.slice(end))];
}
