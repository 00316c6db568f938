// Which headings of a BACKLOG.md start stories, and whether a Markdown file is one at all.
import type { Notes, Source, TextSpan } from '../reader-types.ts';
import { boxesOf } from './checkboxes.ts';
import { labelsIn } from './labels.ts';
import { type Heading, lastFilled, type Markdown, parseMarkdown } from './markdown.ts';

export interface StorySection {
  id: string;
  title: string;
  heading: Heading;
  last: number;
}

const ID = /^[*`[]{0,2}([\p{L}\p{N}_][\p{L}\p{M}\p{N}_./-]{0,99}?)[*`\]]{0,2}/u.source;
const SEPARATOR = /\s{0,9}(?:[:：‒–—―−]|--)|\s{0,9}\p{Pd}+(?=\s)/u.source;
const WITH_SEPARATOR = new RegExp(`${ID}(?:${SEPARATOR})(.*)$`, 'su');
const WITHOUT_SEPARATOR = new RegExp(`${ID}\\.?(\\s.*|)$`, 'su');
/** `EXP-2` or `S1`, but not a priority, a milestone, a version or a quarter. */
const TICKET = /^(?![PpMVvQ]\d)\p{L}[\p{L}_.-]*\d[\w.-]*$/u;
/** `Notes: how we work` has the form of a story's heading, but its first word is no id. */
const PROSE_WORD = /^(\p{Lu}\p{Ll}+(-\p{Ll}+)*|NOTES?|TODO|FAQ|WARNING|IMPORTANT|\d{4}-\d\d-\d\d)$/u;
const ENOUGH_TO_TELL = 100_000;

export function storySections(markdown: Markdown, notes?: Notes): StorySection[] {
  const sections: StorySection[] = [];
  for (const [index, heading] of markdown.headings.entries()) {
    const previous = sections.at(-1);
    const isInStory = previous !== undefined && heading.line.number <= previous.last;
    const ownEnd = (markdown.headings[index + 1]?.line.number ?? Infinity) - 1;
    const isLabelled = (): boolean =>
      labelsIn(markdown, heading.first, Math.min(ownEnd, heading.last)).length > 0;
    const name = nameIn(heading, isInStory, isLabelled);
    if (name) {
      if (isInStory) previous.last = lastFilled(markdown, heading.line.number - 1);
      sections.push({ ...name, heading, last: heading.last });
    } else if (heading.level === 2)
      notes?.warn(heading.line.number, 'This heading is not a story. A story starts with "## ID — Title".');
  }
  return sections;
}

/** Without parsing: from the only heading that starts with this id, to the next heading of its level. */
export function likelySpanOf(id: string, text: string): TextSpan | undefined {
  const literal = id.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const heading = new RegExp(`^ {0,3}(#{1,6})[^\\w\\r\\n]{1,20}${literal}(?!\\w|[.-]\\w)`, 'gm');
  const [only, another] = text.matchAll(heading);
  if (!only || another) return undefined;
  const next = new RegExp(`^#{1,${only[1]?.length ?? 1}} `, 'gm');
  next.lastIndex = only.index + 1;
  return { start: only.index, end: next.exec(text)?.index ?? text.length };
}

/** A checklist can have headings such as `M1: Setup` too. There, the boxes are the work. */
export function hasStorySections({ name, text }: Source): boolean {
  const markdown = parseMarkdown(text.slice(0, ENOUGH_TO_TELL));
  const sections = storySections(markdown).map(({ id, heading, last }) => ({
    id,
    labels: () => labelsIn(markdown, heading.first, last),
  }));
  const isNamedSo = /backlog[^/]*$/i.test(name);
  const isSure = ({ id, labels }: (typeof sections)[number]): boolean =>
    isNamedSo
      ? TICKET.test(id) || labels().length > 0
      : labels().some((label) => label.name !== 'status' && label.name !== 'priority');
  if (boxesOf(markdown).length === 0)
    return sections.some(({ id, labels }) => isNamedSo || TICKET.test(id) || labels().length > 0);
  const sure = sections.filter(isSure).length;
  return sure > 0 && sure * 3 >= markdown.headings.filter(({ level }) => level === 2).length;
}

function nameIn(
  { level, text }: Heading,
  isInStory: boolean,
  isLabelled: () => boolean,
): { id: string; title: string } | undefined {
  const plain = text
    .replace(/^(?:\p{Extended_Pictographic}|\uFE0F|\s){1,9}/u, '')
    .replace(/^\*\*([^*]+)\*\*/, '$1');
  const separated = WITH_SEPARATOR.exec(plain);
  const [, id, title = ''] = separated ?? WITHOUT_SEPARATOR.exec(plain) ?? [];
  if (!id) return undefined;
  const isStory =
    level === 2
      ? TICKET.test(id) || (separated ? !PROSE_WORD.test(id) || isLabelled() : /\d/.test(id) && isLabelled())
      : TICKET.test(id) && (isLabelled() || (level > 2 && !isInStory));
  return isStory ? { id, title: title.trim() } : undefined;
}
