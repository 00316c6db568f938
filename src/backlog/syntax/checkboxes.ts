import type { Story, StoryStatus } from '../../domain/story.ts';
import { type TextEdit, type TextSpan, withoutControls } from '../../domain/text.ts';
import type { Notes } from '../reader-types.ts';
import { DONE, excluded, OPEN } from '../status-words.ts';
import { type Heading, itemAt, type Markdown, type MarkdownLine } from './markdown.ts';

/** A checkbox at the start of a list item or a heading. Its span is what stands between the brackets. */
export interface Box extends TextSpan {
  mark: string;
  /** Kiro's `[ ]*`. */
  optional: boolean;
  text: string;
  line: MarkdownLine;
  /** The heading that it is under, or in. */
  heading: Heading | undefined;
}

interface Item {
  box: Box;
  last: number;
  nested: Box[];
}

// Only these marks: `[P]` is a legend, and `[text](url)` a link.
const BOX =
  /^(\s*(?:[-*+•]|\d{1,9}[.)]|#{1,6})\s*\[)(\s{0,3}|\s?[xX✓✔]\s?|[-~/?!>])\](\\?\*(?!\*))?(?![(:[])/;
const OPEN_BOX_IN_ANY_PLACE = /^[\s>|]*(?:(?:[-*+]|\d{1,9}[.)])\s+){0,3}\[ \]/;

export function boxesOf({ lines, headings }: Markdown): Box[] {
  const headingAt = new Map(headings.map((heading) => [heading.line, heading]));
  const boxes: Box[] = [];
  let heading: Heading | undefined;
  for (const line of lines) {
    heading = headingAt.get(line) ?? heading;
    const [whole, before = '', mark = '', star] = (!line.hidden && BOX.exec(line.text)) || [];
    if (!whole) continue;
    const start = line.start + before.length;
    const text = line.text.slice(whole.length).trim();
    boxes.push({ start, end: start + mark.length, mark: mark.trim(), optional: !!star, text, line, heading });
  }
  return boxes;
}

/** The last line that a box owns: that of its list item or, in a heading, of its section. */
export function lastLineOf(markdown: Markdown, { heading, line }: Box): number {
  return heading?.line === line ? heading.last : (itemAt(markdown, line).at(-1) ?? line).number;
}

/** The boxes that no other one owns, each with those that it does. */
export function outermost(markdown: Markdown, boxes: Box[]): Item[] {
  const items: Item[] = [];
  for (const box of boxes) {
    const owner = items.at(-1);
    if (owner && box.line.number <= owner.last) owner.nested.push(box);
    else items.push({ box, last: lastLineOf(markdown, box), nested: [] });
  }
  return items;
}

export function isTicked({ mark }: Box): boolean {
  return /[xX✓✔]/.test(mark);
}

/** Done when all are ticked, and open when any is empty. `[-]` and `[~]` mean what their author meant. */
export function statusOfBoxes(boxes: Box[]): StoryStatus {
  const unticked = boxes.filter((box) => !isTicked(box));
  if (unticked.some(({ mark }) => mark === '')) return OPEN;
  return unticked[0] ? excluded(`[${unticked[0].mark}] marks it as under way, partly done or skipped`) : DONE;
}

/** Ticks boxes in the letter case that the file already uses, or clears them. */
export function ticker(all: Box[], usual = 'x'): (boxes: Box[], done: boolean) => TextEdit[] {
  const tick = all.find(({ mark }) => mark === 'x' || mark === 'X')?.mark ?? usual;
  return (boxes, done) =>
    boxes
      .filter((box) => isTicked(box) !== done)
      .map(({ start, end }) => ({ start, end, text: done ? tick : ' ' }));
}

/** An unticked box that belongs to no unfinished story would never run, so it gets a warning. */
export function warnOfStrayBoxes(
  markdown: Markdown,
  boxes: Box[],
  entries: { story: Pick<Story, 'lines' | 'status'> }[],
  notes: Notes,
): void {
  const stateAt = new Array<StoryStatus['state'] | undefined>(markdown.lines.length + 1);
  for (const { story } of entries) stateAt.fill(story.status.state, story.lines[0], story.lines[1] + 1);
  const unticked = new Set(boxes.filter((box) => !isTicked(box)).map(({ line }) => line));
  for (const line of markdown.lines) {
    const state = stateAt[line.number];
    if (line.doubtful && OPEN_BOX_IN_ANY_PLACE.test(line.text))
      notes.warn(line.number, 'This box is in a fence or comment that does not seem to be closed properly.');
    if (line.hidden || state === 'open' || state === 'excluded') continue;
    if (unticked.has(line) || OPEN_BOX_IN_ANY_PLACE.test(withoutControls(line.text)))
      notes.warn(
        line.number,
        `This box is not ticked, but is in ${state ? 'a finished' : 'no'} story: it will not run.`,
      );
  }
}
