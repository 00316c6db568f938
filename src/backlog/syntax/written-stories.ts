// The stories of a BACKLOG.md as they are written: under a heading, in a row of a table, or both.
import type { Story } from '../../domain/story.ts';
import type { Notes } from '../reader-types.ts';
import { plainWords } from '../status-words.ts';
import { bodyOf } from './label-values.ts';
import { type Label, labelsIn, labelsInProse } from './labels.ts';
import { between, type Heading, type Markdown, type MarkdownLine, withoutEmphasis } from './markdown.ts';
import { withoutTick } from './status-label.ts';
import { type StorySection, storySections, warnOfOtherHeadings } from './story-headings.ts';
import { type StoryInTable, storyRows } from './story-rows.ts';

export interface WrittenStory extends Pick<Story, 'id' | 'title' | 'body' | 'lines'> {
  /** As in `StorySection`. */
  hasOwnId: boolean;
  heading: Heading | undefined;
  /** Its own row, or those of the tables that list it. */
  rows: StoryInTable[];
  labels: Label[];
  /** The lines below its heading that may say more about it. */
  prose: MarkdownLine[];
}

export function writtenStories(markdown: Markdown, notes: Notes): WrittenStory[] {
  const sections = storySections(markdown);
  const stories = sections.map((section) => underHeading(markdown, section, notes));
  const isInSection = new Array<boolean>(markdown.lines.length + 1).fill(false);
  for (const { lines } of stories) isInSection.fill(true, lines[0], lines[1] + 1);
  const rows = storyRows(markdown).filter(({ line }) => !isInSection[line.number]);
  warnOfOtherHeadings(
    markdown,
    sections,
    rows.map(({ line }) => line.number),
    notes,
  );

  const byId = new Map(stories.map((story) => [story.id.toLowerCase(), story]));
  for (const row of rows) {
    const known = byId.get(row.id.toLowerCase());
    if (known && isSameStory(known, row)) addRow(known, row);
    else if (!known && row.title) {
      const story = inRow(row);
      stories.push(story);
      byId.set(row.id.toLowerCase(), story);
    }
  }
  return stories.sort((a, b) => a.lines[0] - b.lines[0]);
}

export function underHeading(
  markdown: Markdown,
  { last, ...section }: StorySection,
  notes: Notes,
): WrittenStory {
  const { heading } = section;
  const labels = labelsIn(markdown, heading.first, last, notes);
  const consumed = new Set(
    labels.flatMap(({ line, nested, staysInBody }) => (staysInBody ? [] : [line, ...nested])),
  );
  const statusAt = new Map<MarkdownLine, Label>(
    labels.flatMap((label) => (label.name === 'status' ? [[label.line, label]] : [])),
  );
  const below = between(markdown, heading.first, last);
  const prose = proseAmong(below, labels);
  const body = below
    .filter((line) => !consumed.has(line))
    .map((line) => withoutTick(line, statusAt.get(line)));
  return {
    ...section,
    body: bodyOf(body.join('\n').trim()),
    labels: [...labels, ...labelsInProse(prose, notes)],
    prose,
    rows: [],
    lines: [heading.line.number, last],
  };
}

/** Neither labels nor a quoted body above them, which is how `renderBacklog` keeps an agent's text inert. */
function proseAmong(lines: MarkdownLine[], labels: Label[]): MarkdownLine[] {
  const ofLabels = new Set(labels.flatMap(({ line, nested }) => [line, ...nested]));
  const status = labels.find(({ name }) => name === 'status')?.line.number ?? 0;
  const isQuoted = lines.every(
    ({ number, indent, text }) => number >= status || indent === Infinity || text.startsWith('>'),
  );
  return lines.filter((line) => !ofLabels.has(line) && !(isQuoted && line.number < status));
}

function inRow(row: StoryInTable): WrittenStory {
  const { id, title, body, labels, line } = row;
  const lines: Story['lines'] = [line.number, line.number];
  return {
    id,
    title: withoutEmphasis(title),
    body,
    labels,
    prose: [],
    lines,
    hasOwnId: false,
    heading: undefined,
    rows: [row],
  };
}

/** Any table may number its rows, so a bare number needs the title too. */
function isSameStory({ title }: WrittenStory, row: StoryInTable): boolean {
  return /\p{L}/u.test(row.id) || plainWords(title.slice(0, 200)).startsWith(plainWords(row.title) || '\n');
}

function addRow(story: WrittenStory, row: StoryInTable): void {
  story.rows.push(row);
  story.labels.push(...row.labels.filter(({ name }) => name === 'status' || name === 'priority'));
}
