import type { StoryStatus } from '../../domain/story.ts';
import { clip } from '../../domain/text.ts';
import { boxHintsOf, finderOfBoxes, leaveOutTasks } from '../hints/boxes.ts';
import { addBlocked } from '../hints/blocks.ts';
import { applyHints } from '../hints/hint.ts';
import { notePreambleAbove } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { excluded, plainWords } from '../status-words.ts';
import { idFromText, occurrences, storyWithHash } from '../story-ids.ts';
import {
  type Box,
  boxesOf,
  outermost,
  statusOfBoxes,
  ticker,
  warnOfStrayBoxes,
} from '../syntax/checkboxes.ts';
import { type LabelName, labelsIn, valuesOf } from '../syntax/labels.ts';
import {
  between,
  type Markdown,
  parseMarkdown,
  pathTo,
  textOf,
  withoutEmphasis,
} from '../syntax/markdown.ts';
import { hasTicket } from '../syntax/story-headings.ts';
import { warnOfUnreadItems } from '../syntax/unread-items.ts';

const LABELS_OF_A_TASK: LabelName[] = ['status', 'priority', 'dependencies', 'criteria'];
const LEGEND = /^(to ?do|not (yet )?(started|done)|pending|open|incomplete)( tasks?)?$/;
/** As in "Launch (3/5)". It changes as other items are ticked, so it is no part of an id. */
const TALLY = /[([]\d+ ?(\/ ?\d+|%)?( done| completed?)?[)\]]/gi;

/** Every item repeats its headings, so their length must be bounded. */
const LONGEST_HEADING = 500;

export function read(source: Source, notes: Notes): BacklogEntry[] {
  const markdown = parseMarkdown(source.text, notes);
  const boxes = boxesOf(markdown);
  notePreambleAbove(
    markdown,
    boxes.map(({ line }) => line.number),
    notes,
  );
  const tick = ticker(boxes);
  const unique = occurrences();
  const items = outermost(markdown, boxes).filter(({ box, last }) => box.text || last > box.line.number);
  const entries = items.map(({ box, last, nested }, position) => {
    const headings = pathTo(box.heading).filter(({ line }) => line !== box.line);
    const place = headings.map(({ text }) => withoutEmphasis(clip(text, LONGEST_HEADING).replace(TALLY, '')));
    const details = textOf(between(markdown, box.line.number + 1, last));
    const title = withoutEmphasis(box.text);
    const story = storyWithHash(notes, {
      id: unique(idFromText(title, place)),
      title,
      body: [box.text, details, place.length > 0 && `Listed under: ${place.join(' › ')}`]
        .filter(Boolean)
        .join('\n\n'),
      criteria: [box, ...nested].flatMap(({ text }) => (text ? { text: withoutEmphasis(text) } : [])),
      priority: position,
      lines: [box.line.number, last],
      status: statusOf(box),
    });
    return { story, box, nested, mark: (done: boolean) => tick([box], done) };
  });
  const hints = boxHintsOf(markdown, boxes);
  const find = finderOfBoxes(entries.map(({ box, story }) => [box, story.id]));
  for (const { story, box, nested } of entries.filter(({ story }) => story.status.state !== 'done')) {
    applyHints(story, hints.of(box), 'box', find, notes);
    leaveOutTasks(story, hints.setAside(nested), notes);
  }
  addBlocked(
    entries.map(({ story }) => ({ story, lines: between(markdown, ...story.lines) })),
    find,
    notes,
  );
  warnOfUnreadItems(markdown, { stories: entries.map(({ story }) => story), boxes }, '"- [ ] Title"', notes);
  warnOfTasksInHeadings(markdown, boxes, notes);
  warnOfStrayBoxes(markdown, boxes, entries, notes);
  return entries;
}

/** Here only boxes are stories, so what a heading says of itself would be lost. */
function warnOfTasksInHeadings(markdown: Markdown, boxes: Box[], notes: Notes): void {
  const withBoxes = new Set(boxes.flatMap(({ heading }) => pathTo(heading)));
  const firstBoxes = new Map(boxes.toReversed().map(({ heading, line }) => [heading, line.number]));
  for (const [index, heading] of markdown.headings.entries()) {
    const next = firstBoxes.get(heading) ?? markdown.headings[index + 1]?.line.number ?? Infinity;
    const labels =
      heading.level > 1 ? labelsIn(markdown, heading.first, Math.min(heading.last, next - 1)) : [];
    const stated = labels.find((label) => label.name === 'dependencies' && valuesOf(label).length > 0);
    const isTask = hasTicket(heading) || labels.some(({ name }) => LABELS_OF_A_TASK.includes(name));
    if (!withBoxes.has(heading) && isTask)
      notes.warn(
        heading.line.number,
        'There is no box under this heading, so it is not built. Add "- [ ] Title".',
      );
    else if (withBoxes.has(heading) && stated)
      notes.warn(
        stated.line.number,
        'The boxes below are the stories, and do not wait for this. To make stories of the headings, use "--format tidemill".',
      );
  }
}

function statusOf(box: Box): StoryStatus {
  const status = statusOfBoxes([box]);
  return status.state === 'open' && LEGEND.test(plainWords(box.text))
    ? excluded('it only explains the marks')
    : status;
}
