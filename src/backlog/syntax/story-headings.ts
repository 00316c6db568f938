// Which headings of a BACKLOG.md start stories, and whether a Markdown file is one at all.
import path from 'node:path';
import { withoutControls } from '../../domain/text.ts';
import type { Notes, Source } from '../reader-types.ts';
import { meaningOf, STATUS_PHRASE } from '../status-words.ts';
import { type Box, boxesOf, isTicked } from './checkboxes.ts';
import { headingsWithoutIds, isNameOfTaskList } from './headings-without-ids.ts';
import { type Label, labelsIn } from './labels.ts';
import { type Heading, lastFilled, type Markdown, parseMarkdown, pathTo } from './markdown.ts';
import { storyRows } from './story-rows.ts';

export interface StorySection {
  id: string;
  title: string;
  heading: Heading;
  last: number;
  /** Whether its heading has the form `ID — Title`, whose author can be held to exact ids. */
  hasOwnId: boolean;
}

const ID = /^[*`[]{0,2}([\p{L}\p{N}_][\p{L}\p{M}\p{N}_./-]{0,99}?)[*`\]]{0,2}/u.source;
const SEPARATOR = /\s{0,9}(?:[:：‒–—―−]|--)|\s{0,9}\p{Pd}+(?=\s)/u.source;
const WITH_SEPARATOR = new RegExp(`${ID}(?:${SEPARATOR})(.*)$`, 'su');
const WITHOUT_SEPARATOR = new RegExp(`${ID}\\.?(\\s.*|)$`, 'su');
/** `EXP-2` or `S1`, but not a priority, a milestone, a version or a quarter. */
const TICKET = /^(?![PpMVvQ]\d)\p{L}[\p{L}_.-]*\d[\w.-]*$/u;
/** `Notes: how we work` has the form of a story's heading, but its first word is no id. */
const PROSE_WORD = /^(\p{Lu}\p{Ll}+(-\p{Ll}+)*|NOTES?|TODO|FAQ|WARNING|IMPORTANT|\d{4}-\d\d-\d\d)$/u;
/** `[x]`, `[DONE]` or `Blocked:` before an id. */
const STATUS_TAG = new RegExp(
  `^(?:\\[[ x~-]\\]|[[(]${STATUS_PHRASE}[\\])]:?|${STATUS_PHRASE}(?::| [—–-]|(?= [a-z]+-?\\d)))\\s+`,
  'i',
);
/** A task's number may have a noun before it, and its title often starts with a verb. A chapter's does not. */
const NAMES_A_TASK =
  /^\W{0,9}(?:(?:task|step|(?:user )?story|item|issue|ticket|feature|bug)\s|[\d.:) ]{1,20}(?:add|build|create|fix|implement|make|remove|set up|update|write) )/i;
const ENOUGH_TO_TELL = 100_000;

export function storySections(markdown: Markdown): StorySection[] {
  const withIds = sectionsWithIds(markdown);
  const others = headingsWithoutIds(markdown, withIds, (heading) => plainHeading(heading.text));
  return [...withIds, ...others].sort((a, b) => a.heading.line.number - b.heading.line.number);
}

/** Headings of level 2, and those beside a story's, that neither are stories nor hold any. */
export function warnOfOtherHeadings(
  { headings }: Markdown,
  sections: StorySection[],
  rowLines: number[],
  notes: Notes,
): void {
  const stories = new Set(sections.map(({ heading }) => heading));
  const holders = new Set(sections.flatMap(({ heading }) => pathTo(heading)));
  const levels = new Set([2, ...sections.map(({ heading }) => heading.level)]);
  let nextRow = 0;
  for (const heading of headings) {
    while ((rowLines[nextRow] ?? Infinity) < heading.line.number) nextRow++;
    const holdsAny = holders.has(heading) || (rowLines[nextRow] ?? Infinity) <= heading.last;
    const isInStory = pathTo(heading).some((above) => stories.has(above));
    if (levels.has(heading.level) && !holdsAny && !isInStory)
      notes.warn(heading.line.number, 'This heading is not a story. A story starts with "## ID — Title".');
  }
}

/** A checklist can have headings such as `M1: Setup` too. There, the boxes are the work. */
export function hasStorySections({ name, text }: Source): boolean {
  const markdown = parseMarkdown(text.slice(0, ENOUGH_TO_TELL));
  const sections = storySections(markdown);
  const labelsOf = ({ heading, last }: StorySection): Label[] => labelsIn(markdown, heading.first, last);
  const isNamedSo = /backlog[^/]*$/i.test(name);
  const boxes = boxesOf(markdown);
  if (boxes.length === 0) {
    const isTask = ({ heading }: StorySection): boolean =>
      isNameOfTaskList(path.parse(name).name) ||
      NAMES_A_TASK.test(heading.text) ||
      pathTo(heading.parent).some(({ text }) => isNameOfTaskList(text));
    const isStory = (section: StorySection): boolean =>
      isNamedSo ||
      (section.hasOwnId ? TICKET.test(section.id) || /^\d/.test(section.id) : isTask(section)) ||
      labelsOf(section).length > 0;
    return (
      !/\.(json|ya?ml)$/i.test(name) &&
      (sections.some(isStory) || storyRows(markdown).some(({ title }) => title))
    );
  }
  if (boxesAreDetails(sections, boxes, labelsOf)) return true;
  const isSure = (section: StorySection): boolean => {
    const names = labelsOf(section).map((label) => label.name);
    if (!section.hasOwnId) return names.includes('criteria');
    return isNamedSo
      ? TICKET.test(section.id) || names.length > 0
      : names.some((label) => label !== 'status' && label !== 'priority');
  };
  const sure = sections.filter(isSure).length;
  return sure > 0 && sure * 3 >= markdown.headings.filter(({ level }) => level === 2).length;
}

/** Whether every open box is under a heading with an id, and more such headings have labels and no box. */
function boxesAreDetails(
  sections: StorySection[],
  boxes: Box[],
  labelsOf: (section: StorySection) => Label[],
): boolean {
  const tickets = sections.filter(({ id, hasOwnId }) => hasOwnId && TICKET.test(id));
  const headings = new Set(tickets.map(({ heading }) => heading));
  const holders = new Set(boxes.flatMap(({ heading }) => pathTo(heading)));
  const withBoxes = tickets.filter(({ heading }) => holders.has(heading));
  const without = tickets.filter((section) => !holders.has(section.heading) && labelsOf(section).length > 0);
  return (
    without.length > withBoxes.length &&
    boxes.every((box) => isTicked(box) || pathTo(box.heading).some((above) => headings.has(above)))
  );
}

/** Whether a heading starts with an id such as `T-1` or `Task 1`. */
export function hasTicket({ text }: Heading): boolean {
  const plain = plainHeading(text);
  const [, id = ''] = WITH_SEPARATOR.exec(plain) ?? [];
  return /^(?:(?:Task|Story) #?|\p{Lu}{1,12}-)\d/u.test(plain) || TICKET.test(id);
}

function sectionsWithIds(markdown: Markdown): StorySection[] {
  const sections: StorySection[] = [];
  for (const [index, heading] of markdown.headings.entries()) {
    const previous = sections.at(-1);
    const isInStory = previous !== undefined && heading.line.number <= previous.last;
    const ownEnd = (markdown.headings[index + 1]?.line.number ?? Infinity) - 1;
    const isLabelled = (): boolean =>
      labelsIn(markdown, heading.first, Math.min(ownEnd, heading.last)).length > 0;
    const name = nameIn(heading, isInStory, isLabelled);
    if (!name) continue;
    if (isInStory) previous.last = lastFilled(markdown, heading.line.number - 1);
    sections.push({ ...name, heading, last: heading.last, hasOwnId: true });
  }
  return sections;
}

/** Without what stands before the id: colour codes, emoji, a status, a strike-through or bold type. */
function plainHeading(text: string): string {
  const bare = (/^\S*\p{Cc}/u.test(text) ? withoutControls(text) : text).replace(
    /^(?:\p{Extended_Pictographic}|[\uFE0F✓]|\s){1,9}/u,
    '',
  );
  const untagged = bare.replace(STATUS_TAG, '');
  return (/^\S*\d|^\w+ #?\d/.test(untagged) ? untagged : bare)
    .replace(/^(?:~~|<s>|<del>)(.+?)(?:~~|<\/s>|<\/del>)/, '$1')
    .replace(/^\*\*([^*]+)\*\*/, '$1');
}

function nameIn(
  { level, text }: Heading,
  isInStory: boolean,
  isLabelled: () => boolean,
): { id: string; title: string } | undefined {
  const plain = plainHeading(text);
  const separated = WITH_SEPARATOR.exec(plain);
  const [, id, title = ''] = separated ?? WITHOUT_SEPARATOR.exec(plain) ?? [];
  // `DONE: March` names a section.
  if (!id || (meaningOf(id) && !isLabelled())) return undefined;
  const isStory =
    level === 2
      ? TICKET.test(id) || (separated ? !PROSE_WORD.test(id) || isLabelled() : /\d/.test(id) && isLabelled())
      : TICKET.test(id) && (isLabelled() || (level > 2 && !isInStory));
  return isStory ? { id, title: title.trim() } : undefined;
}
