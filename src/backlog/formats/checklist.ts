import type { StoryStatus } from '../../domain/story.ts';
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
import { between, parseMarkdown, pathTo, textOf, withoutEmphasis } from '../syntax/markdown.ts';

/** Headings under which an empty box is not wanted now. */
const NOT_NOW =
  /^(in progress|doing|in review|blocked|on hold|icebox|someday( maybe)?|deferred|optional|future( enhancements)?|nice to have|done|completed|won'?t (do|fix)|cancell?ed|out of scope|(status )?legend|key)$/;
const LEGEND = /^(to ?do|not (yet )?(started|done)|pending|open|incomplete)( tasks?)?$/;
/** As in "Launch (3/5)". It changes as other items are ticked, so it is no part of an id. */
const TALLY = /[([]\d+ ?(\/ ?\d+|%)?( done| completed?)?[)\]]/gi;

export function read(source: Source, notes: Notes): BacklogEntry[] {
  const markdown = parseMarkdown(source.text, notes);
  const boxes = boxesOf(markdown);
  const tick = ticker(boxes);
  const unique = occurrences();
  const items = outermost(markdown, boxes).filter(({ box, last }) => box.text || last > box.line.number);
  const entries = items.map(({ box, last, nested }, position) => {
    const headings = pathTo(box.heading).filter(({ line }) => line !== box.line);
    const place = headings.map(({ text }) => withoutEmphasis(text.replace(TALLY, '')));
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
      status: statusUnder(place, box),
    });
    return { story, mark: (done: boolean) => tick([box], done) };
  });
  warnOfStrayBoxes(markdown, boxes, entries, notes);
  return entries;
}

function statusUnder(headings: string[], box: Box): StoryStatus {
  const status = statusOfBoxes([box]);
  if (status.state !== 'open') return status;
  if (LEGEND.test(plainWords(box.text))) return excluded('it only explains the marks');
  const heading = headings.find((text) => NOT_NOW.test(plainWords(text.replace(/\([^()]*\)/g, ''))));
  return heading ? excluded(`it is listed under "${heading}"`) : status;
}
