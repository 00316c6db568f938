// People indent more loosely than CommonMark allows, which would turn their tasks into code blocks.
// So the parser sees each line without its indentation, and finds only headings, fences and comments.
// What a list item owns follows from indentation alone.
import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';
import { withoutControls } from '../../domain/text.ts';
import type { Notes } from '../reader-types.ts';
import { type Line, linesOf } from './lines.ts';

export interface MarkdownLine extends Line {
  /** In columns; Infinity for a blank line. */
  indent: number;
  /** In a code fence or a comment. */
  hidden: boolean;
  /** Hidden, but perhaps only because a fence or comment is not closed as its author meant. */
  doubtful: boolean;
}

export interface Heading {
  level: number;
  text: string;
  line: MarkdownLine;
  /** The number of the first line of what it heads, and of the last one that is not blank. */
  first: number;
  last: number;
  parent: Heading | undefined;
}

export interface Markdown {
  lines: MarkdownLine[];
  headings: Heading[];
}

export const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+/;
const BEFORE_BLOCK = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+(?=```|~~~))?/;
/** `---` under a line is more often a rule, or the end of front matter. */
const UNDERLINE = /^(=+|--|-{4,})\s*$/;

const LONGEST_EXAMPLE = 20;

const parser = new MarkdownIt('zero').enable(['fence', 'heading']);
parser.block.ruler.before('fence', 'comment', commentRule);
parser.block.ruler.at('paragraph', textRule);

export function parseMarkdown(text: string, notes?: Notes): Markdown {
  const lines = linesOf(text).map(({ number, start, text }) => ({
    number,
    start,
    text,
    indent: indentOf(text),
    hidden: false,
    doubtful: false,
  }));
  const tokens: Token[] = [];
  const flat = lines.map((line) => uncoloured(line.text).replace(BEFORE_BLOCK, '')).join('\n');
  parser.block.parse(flat.replaceAll('#\u00a0', '# '), parser, {}, tokens);

  const markdown: Markdown = { lines, headings: [] };
  let doubtful = false;
  for (const [index, token] of tokens.entries()) {
    const [from, to] = token.map ?? [0, 0];
    if (token.type === 'heading_open' && (lines[from]?.indent ?? 0) < 4)
      addHeading(markdown, Number(token.tag.slice(1)), tokens[index + 1]?.content ?? '', from, to);
    if (token.type !== 'fence' && token.type !== 'comment') continue;
    const block = lines.slice(from, to);
    const closed = isClosed(token, block);
    // Once a fence is opened inside another, each closing line may open the next.
    doubtful = !closed || opensAnother(token, block) || (doubtful && token.type === 'fence' && !token.info);
    for (const line of block) Object.assign(line, { hidden: true, doubtful });
    if (!closed)
      notes?.warn(from + 1, `This ${token.type} is never closed, so it hides the rest of the file.`);
  }
  for (let open = markdown.headings.at(-1); open; open = open.parent)
    open.last = lastFilled(markdown, lines.length);
  return markdown;
}

/** Lines `first` to `last`, inclusive. */
export function between({ lines }: Markdown, first: number, last: number): MarkdownLine[] {
  return lines.slice(first - 1, last);
}

export function textOf(lines: Line[]): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trim();
}

/** The number of the last line at or before `number` that is not blank. */
export function lastFilled({ lines }: Markdown, number: number): number {
  while (lines[number - 1]?.indent === Infinity) number--;
  return number;
}

/** The lines that a list item owns: itself, then those indented more deeply, with their code blocks. */
export function itemAt(markdown: Markdown, item: MarkdownLine, limit = Infinity): MarkdownLine[] {
  let last = item.number;
  for (let next = markdown.lines[last]; next && last < limit; next = markdown.lines[++last])
    if (next.indent <= item.indent && !(next.hidden && markdown.lines[last - 1]?.hidden)) break;
  return between(markdown, item.number, lastFilled(markdown, last));
}

/** The entries of a list, each with what is nested in it. Where there is no list, paragraphs serve. */
export function listEntriesOf(lines: MarkdownLine[]): { line: number; text: string }[] {
  const entries: { line: number; text: string }[] = [];
  let first: MarkdownLine | undefined;
  let afterBlank = true;
  for (const line of lines) {
    const isBlank = line.indent === Infinity || /^\s*(?:-{3,}|\*{3,}|_{3,})\s*$/.test(line.text);
    const isItem = BULLET.test(line.text);
    const isBeside = !line.hidden && line.indent <= (first?.indent ?? Infinity) + 1;
    const entry = entries.at(-1);
    if (!isBlank && (!entry || (isBeside && (afterBlank || isItem)))) {
      entries.push({ line: line.number, text: line.text.replace(BULLET, '').trim() });
      first = line;
    } else if (!isBlank && entry) entry.text += `\n${line.text.trim()}`;
    afterBlank = isBlank;
  }
  return entries;
}

/** Whether a line, or the list or quotation that it is in, follows a line that ends with a colon. */
export function isIntroduced(lines: MarkdownLine[], index: number): boolean {
  const above = lines
    .slice(Math.max(0, index - LONGEST_EXAMPLE), index)
    .findLast(({ text, indent }) => indent < 4 && !BULLET.test(text) && !/^\s*[>|]/.test(text));
  return above !== undefined && !above.hidden && /\w:\s*$/.test(above.text);
}

/** A heading and those above it, outermost first. */
export function pathTo(heading: Heading | undefined): Heading[] {
  return heading ? [...pathTo(heading.parent), heading] : [];
}

export function withoutEmphasis(text: string): string {
  return text.replace(/\*\*|~~/g, '').trim();
}

/** A heading that was copied from a terminal is wrapped in its colour codes. */
function uncoloured(text: string): string {
  return text.startsWith('\u001b') ? withoutControls(text) : text;
}

function indentOf(text: string): number {
  const width = text.search(/\S/);
  return width < 0 ? Infinity : text.slice(0, width).replaceAll('\t', '    ').length;
}

function addHeading(markdown: Markdown, level: number, text: string, from: number, to: number): void {
  let parent = markdown.headings.at(-1);
  for (; parent && parent.level >= level; parent = parent.parent) parent.last = lastFilled(markdown, from);
  const line = markdown.lines[from];
  if (line) markdown.headings.push({ level, text, line, first: to + 1, last: to, parent });
}

function isClosed({ type, markup }: Token, block: MarkdownLine[]): boolean {
  const last = block.at(-1)?.text.trim() ?? '';
  return type === 'comment' ? last.includes('-->') : block.length > 1 && last.startsWith(markup);
}

function opensAnother({ type, markup }: Token, block: MarkdownLine[]): boolean {
  return type === 'fence' && block.slice(1, -1).some(({ text }) => text.trimStart().startsWith(markup));
}

/** The parser's own rule for HTML would also hide what `<details>` folds away. */
function commentRule(state: StateBlock, start: number, end: number): boolean {
  if (!state.src.startsWith('<!--', state.bMarks[start])) return false;
  const close = state.src.indexOf('-->', state.bMarks[start]);
  let last = start;
  while (last < end - 1 && (close < 0 || (state.eMarks[last] ?? close) < close)) last++;
  state.line = last + 1;
  state.push('comment', '', 0).map = [start, state.line];
  return true;
}

/** The parser's own rules make tokens of all prose, which takes most of the time that a long file needs. */
function textRule(state: StateBlock, start: number): boolean {
  const lineAt = (index: number): string => state.src.slice(state.bMarks[index], state.eMarks[index]);
  const underline = start === 0 || state.isEmpty(start - 1) ? UNDERLINE.exec(lineAt(start + 1)) : null;
  state.line = start + 1;
  if (underline && !BULLET.test(lineAt(start))) {
    state.push('heading_open', underline[0].startsWith('=') ? 'h1' : 'h2', 0).map = [start, ++state.line];
    state.push('inline', '', 0).content = lineAt(start).trim();
  }
  return true;
}
