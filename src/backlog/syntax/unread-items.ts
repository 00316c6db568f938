// No item may vanish, so what looks like work and is part of no story gets a warning.
import type { Story } from '../../domain/story.ts';
import { isStatusWord } from '../hints/remarks.ts';
import { isNameOfWork } from '../hints/section-names.ts';
import type { Notes } from '../reader-types.ts';
import type { Box } from './checkboxes.ts';
import { BULLET, type Markdown, type MarkdownLine } from './markdown.ts';
import { type Table, tablesIn } from './tables.ts';

/** Not a link, and not Spec Kit's `[P]`. */
const MARK = /^\[(?!P\])([^[\]]{1,20})\](?![(:[])/u;
const LEADING_TICKET = /^[*_~`]{0,4}\p{Lu}{1,12}-\d/u;
const LEADING_SYMBOL = /^(?:[☐☑☒⬜🔲□]|\( \)|TODO\b)/u;
/** A box that has no bullet, or is struck out together with its bracket. */
const LOOSE_BOX = /^\s*(?:[☐⬜🔲□]\uFE0F? ?\S|(?:[-*+] )?~~(?:[-*+] )?\[ \])/u;
const WORK_COLUMN = /^(id|task|story|item|todo|to do|title|feature|issue|ticket|bug|done|status)$/;

/** `form` completes "Write it as". `alsoRead` are lines outside the stories that the reader has used. */
export function warnOfUnreadItems(
  markdown: Markdown,
  read: { stories: Pick<Story, 'lines' | 'status'>[]; boxes: Box[]; alsoRead?: MarkdownLine[] },
  form: string,
  notes: Notes,
): void {
  const isRead = new Array<boolean>(markdown.lines.length + 1).fill(false);
  const isFinished = isRead.slice();
  for (const { lines, status } of read.stories) {
    isRead.fill(true, lines[0], lines[1] + 1);
    isFinished.fill(status.state === 'done', lines[0], lines[1] + 1);
  }
  const boxLines = new Set(read.boxes.map(({ line }) => line));
  for (const { number } of [...boxLines, ...(read.alsoRead ?? [])]) isRead[number] = true;

  for (const { line } of tablesIn(markdown.lines)
    .filter(isOfWork)
    .flatMap(({ rows }) => rows))
    if (!isRead[line.number])
      notes.warn(line.number, `This row is not a story. To have it built, write it as ${form}.`);

  const headingAt = new Map(markdown.headings.map((heading) => [heading.line, heading]));
  let isUnderWork = false;
  for (const [index, line] of markdown.lines.entries()) {
    const heading = headingAt.get(line);
    if (heading) isUnderWork = isNameOfWork(heading.text);
    const isLoose = !isRead[line.number] && LOOSE_BOX.test(line.text);
    if (line.hidden || !(isLoose || BULLET.test(line.text))) continue;
    const text = line.text.replace(BULLET, '');
    const mark = MARK.exec(text)?.[1];
    const [above, below] = [markdown.lines[index - 1], markdown.lines[index + 1]];
    const isBesideBox = [above, below].some((other) => other?.indent === line.indent && boxLines.has(other));
    const isOddMark = mark !== undefined && (mark.length <= 2 || isStatusWord(mark));
    const isCovered = isRead[line.number] && !(isOddMark && isFinished[line.number]);
    if (isCovered || boxLines.has(line) || /^(\[ \]|$)/.test(text)) continue;
    const isParent = below !== undefined && below.indent > line.indent && boxLines.has(below);
    const looksLikeWork =
      isLoose ||
      isBesideBox ||
      LEADING_TICKET.test(text) ||
      LEADING_SYMBOL.test(text) ||
      (isUnderWork && line.indent === 0);
    if (isOddMark || (mark && looksLikeWork && !isParent))
      notes.warn(
        line.number,
        `The mark [${mark}] is unknown, so this item is not a story. To have it built, write it as ${form}.`,
      );
    else if (looksLikeWork && !isParent)
      notes.warn(line.number, `This item is not a story. To have it built, write it as ${form}.`);
  }
}

/** A legend, which has a status and its meaning, is not. */
function isOfWork({ columns }: Table): boolean {
  const named = columns.filter((column) => WORK_COLUMN.test(column));
  return named.some((column) => column !== 'status') || (named.length > 0 && columns.indexOf('status') > 0);
}
