// OpenSpec and Spec Kit both make a story of each section of a tasks.md.
import type { Story } from '../../domain/story.ts';
import { type BoxHints, leaveOutTasks } from '../hints/boxes.ts';
import type { Notes } from '../reader-types.ts';
import { excluded } from '../status-words.ts';
import { idFromText, occurrences, slugOf, storyWithHash } from '../story-ids.ts';
import { type Box, isTicked, outermost, statusOfBoxes } from './checkboxes.ts';
import {
  between,
  type Heading,
  lastFilled,
  type Markdown,
  pathTo,
  textOf,
  withoutEmphasis,
} from './markdown.ts';

export interface Section {
  id: string;
  title: string;
  lines: Story['lines'];
  body: string;
  boxes: Box[];
}

const NUMBERED =
  /^[^\p{L}\p{N}]{0,9}(?:(?:phase|step|stage|part|task|group)\s*)?(\d+(?:\.\d+)*[a-z]?)(?:[.:：)]|\s|$)[\s:—–-]*/iu;

/** The sections that hold boxes: numbered headings where there are any, and else those of level 2. */
export function sectionsOf(markdown: Markdown, boxes: Box[]): Section[] {
  const groups = new Map<Heading | undefined, Box[]>();
  for (const box of boxes) {
    const path = pathTo(box.heading);
    const below = path.filter(({ level }) => level > 1);
    const heading = below.find(({ text }) => NUMBERED.test(text)) ?? below[0] ?? path[0];
    if (!groups.get(heading)?.push(box)) groups.set(heading, [box]);
  }
  const headings = [...groups.keys()];
  const unique = occurrences();
  return [...groups].map(([heading, own], index) => {
    const name = withoutEmphasis(heading?.text.replace(/^\[.?\]/, '') ?? 'Tasks');
    const [prefix = '', number] = NUMBERED.exec(name) ?? [];
    const first = heading?.line.number ?? own[0]?.line.number ?? 1;
    const next = headings[index + 1]?.line.number ?? Infinity;
    const end = lastFilled(markdown, Math.min(heading?.last ?? markdown.lines.length, next - 1));
    const last = Math.max(end, own.at(-1)?.line.number ?? first);
    return {
      id: unique(number ?? (slugOf(name) || idFromText(name))),
      title: name.slice(prefix.length) || name,
      lines: [first, last],
      body: textOf(between(markdown, heading?.first ?? first, last)),
      boxes: own,
    };
  });
}

/**
 * Its outermost tasks are its criteria, ticked or not, so that ticking changes nothing about it.
 * `tasks` are the boxes that are to be built, and so ticked.
 */
export function sectionStory(
  markdown: Markdown,
  { boxes, ...section }: Section,
  hints: BoxHints,
  notes: Notes,
): { story: Story; tasks: Box[] } {
  const setAside = hints.setAside(boxes);
  const wanted = boxes.filter((box) => !setAside.has(box));
  const [hint] = setAside.values();
  const isAllSetAside = hint !== undefined && !wanted.some((box) => isTicked(box) || box.mark === '');
  const status = isAllSetAside ? excluded(hint.reason) : statusOfBoxes(wanted);
  if (isAllSetAside && !hint.sure)
    notes.warn(hint.line, `${section.id} is left out, because ${hint.reason}.`);
  const criteria = outermost(markdown, boxes).flatMap(({ box: { text } }) => (text ? { text } : []));
  for (const box of wanted)
    if (status.state === 'open' && statusOfBoxes([box]).state === 'excluded')
      notes.warn(
        box.line.number,
        `[${box.mark}] does not count as done, so story ${section.id} includes this task.`,
      );
  const story = storyWithHash(notes, { ...section, criteria, status });
  leaveOutTasks(story, setAside, notes);
  return { story, tasks: isAllSetAside ? boxes : wanted };
}
