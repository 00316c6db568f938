// What is said of an item by the things around it: headings, captions, folded blocks and parent items.
import { BULLET, type Heading, type Markdown, type MarkdownLine } from '../syntax/markdown.ts';
import { hintInIntroduction, statusesIn } from './details.ts';
import type { Hint } from './hint.ts';
import { wordsToRead } from './remarks.ts';
import { hintInSectionName } from './section-names.ts';
import { hintsInTitle } from './titles.ts';

/** A line that serves as a heading: it is all bold, ends with a colon, or is a word or two. */
const CAPTION = /^(?:[^\p{L}\p{N}*_]{0,4}(\*\*|__).{1,80}\1.{0,30}|.{1,80}:|\S{1,20}(?: \S{1,20}){0,2})$/u;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})$/;
const STARTS_WITH_BOX = /^\[[ xX~-]?\]/;

/** Gives the hint that a line inherits. `stories` are the headings that are stories themselves. */
export function surroundingsOf(
  { lines, headings }: Markdown,
  stories = new Set<Heading>(),
): (line: MarkdownLine) => Hint[] {
  const headingAt = new Map(headings.map((heading) => [heading.line, heading]));
  const [title, anotherTitle] = headings.filter(({ level }) => level === 1);
  const fileTitle = anotherTitle ? undefined : title;
  const ofHeadings = new Map<Heading | undefined, Hint | undefined>();
  const divided = dividedOff(headings, stories);
  const inherited = new Map<MarkdownLine, Hint>();
  const folded: (Hint | undefined)[] = [];
  const parents: { indent: number; hint: Hint | undefined }[] = [];
  let [heading, caption]: [Heading | undefined, Hint | undefined] = [undefined, undefined];
  let isIntroduction = false;

  for (const [index, line] of lines.entries()) {
    if (line.hidden || line.indent === Infinity) continue;
    const text = line.text.trim();
    const opened = headingAt.get(line);
    while ((parents.at(-1)?.indent ?? -1) >= line.indent) parents.pop();
    if (opened) [heading, caption, isIntroduction] = [opened, undefined, opened !== fileTitle];
    const hint =
      parents.at(-1)?.hint ??
      caption ??
      ofHeadings.get(opened ? opened.parent : heading) ??
      folded.at(-1) ??
      divided.get(opened);
    if (hint) inherited.set(line, hint);

    const item = BULLET.test(text) ? text.replace(BULLET, '') : undefined;
    if (item !== undefined && STARTS_WITH_BOX.test(item)) isIntroduction = false;
    if (opened) {
      const own = stories.has(opened)
        ? hintsInTitle(opened.text, line.number).find(({ meaning }) => meaning !== 'dependency')
        : hintInSectionName(opened.text, line.number, opened === fileTitle);
      ofHeadings.set(opened, own ?? ofHeadings.get(opened.parent));
    } else if (/<\/?(details|summary)\b/i.test(text)) followFolds(folded, line);
    else if (heading && isIntroduction && !stories.has(heading) && /status/i.test(text)) {
      const stated = statusesIn(wordsToRead(item ?? text), line).find(
        ({ meaning }) => meaning !== 'under way' && line.indent === 0,
      );
      if (stated)
        ofHeadings.set(heading, { ...stated, reason: stated.reason.replace('its', "its section's") });
    } else if (item !== undefined) {
      const isParent = (nextFilled(lines, index)?.indent ?? 0) > line.indent && !STARTS_WITH_BOX.test(item);
      const own = isParent ? hintInSectionName(item, line.number) : undefined;
      parents.push({ indent: line.indent, hint: own ?? parents.at(-1)?.hint });
    } else if (parents.length === 0 && line.number >= (heading?.first ?? 0) && !text.startsWith('|')) {
      const named = CAPTION.test(text) && !RULE.test(text) ? hintInSectionName(text, line.number) : undefined;
      const said = named ?? (heading && stories.has(heading) ? undefined : hintInIntroduction(line));
      const isOfList = text.endsWith(':') && BULLET.test(nextFilled(lines, index)?.text ?? '');
      // A sentence goes on over the lines of its paragraph.
      caption = said ?? (CAPTION.test(text) || !isProse(lines[index - 1]) ? undefined : caption);
      if (heading && isIntroduction && said && !named && !isOfList)
        ofHeadings.set(heading, ofHeadings.get(heading) ?? said);
    }
  }
  return (line) => [inherited.get(line) ?? []].flat();
}

function nextFilled(lines: MarkdownLine[], index: number): MarkdownLine | undefined {
  return lines[index + 1]?.indent === Infinity ? lines[index + 2] : lines[index + 1];
}

function isProse(line: MarkdownLine | undefined): boolean {
  return line?.indent === 0 && !BULLET.test(line.text);
}

/** An empty `## Done` may head the `##` stories after it, or may only be empty. */
function dividedOff(headings: Heading[], stories: Set<Heading>): Map<Heading | undefined, Hint> {
  const hints = new Map<Heading | undefined, Hint>();
  let divider: { level: number; hint: Hint | undefined } | undefined;
  for (const heading of headings) {
    const { level, text, line, first, last } = heading;
    if (divider && level > divider.level) continue;
    if (!stories.has(heading))
      divider = last < first ? { level, hint: hintInSectionName(text, line.number) } : undefined;
    else if (divider?.hint && level === divider.level) hints.set(heading, { ...divider.hint, sure: false });
  }
  return hints;
}

function followFolds(folded: (Hint | undefined)[], { text, number }: MarkdownLine): void {
  if (/<details\b/i.test(text)) folded.push(folded.at(-1));
  const summary = /<summary>(.{1,200}?)<\/summary>/i.exec(text)?.[1];
  const hint = summary && hintInSectionName(summary.replace(/<[^<>]*>/g, ''), number);
  if (hint) folded.splice(-1, 1, hint);
  if (/<\/details>/i.test(text)) folded.pop();
}
