// Hints for a story of BACKLOG.md.
import { boxesOf, isTicked } from '../syntax/checkboxes.ts';
import { type Label, valuesOf } from '../syntax/labels.ts';
import { between, type Heading, type Markdown, type MarkdownLine } from '../syntax/markdown.ts';
import type { StoryRow } from '../syntax/story-rows.ts';
import type { WrittenStory } from '../syntax/written-stories.ts';
import { hintsInDetails } from './details.ts';
import { type Hint, quoted } from './hint.ts';
import { hintInSectionName, hintsInTitle } from './titles.ts';

export function hintsOfStory(
  markdown: Markdown,
  story: WrittenStory,
  around: (line: MarkdownLine) => Hint[],
): Hint[] {
  const { heading, rows, labels, lines, hasOwnId } = story;
  const below = heading ? between(markdown, heading.first, lines[1]) : [];
  const hasStatus = labels.some(({ name }) => name === 'status');
  return [
    ...(heading ? hintsInHeading(heading, story) : []),
    ...rows.flatMap((row) => [...hintsInRow(row), ...around(row.line)]),
    ...labels.flatMap((label) => (label.name === 'dependencies' && hasOwnId ? [] : hintsInLabel(label))),
    ...(heading ? around(heading.line) : []),
    ...hintsInDetails(ownWords(below, labels)),
    ...(hasStatus ? [] : allBoxesTicked(below, lines[0])),
  ];
}

function hintsInHeading({ text, line }: Heading, { title }: WrittenStory): Hint[] {
  if (/^\[x\]/i.test(text))
    return [{ meaning: 'done', line: line.number, reason: 'it is ticked', sure: true }];
  if (/^\[[~-]\]/.test(text))
    return [
      { meaning: 'under way', line: line.number, reason: `it is marked ${text.slice(0, 3)}`, sure: true },
    ];
  // A tag or a strike-through may start before the id. From the id's end on, the title alone is read.
  const marks = (
    /^.{0,40}?(?=\p{L}*-?\d)/u.exec(text)?.[0] ??
    /^[^\p{L}]{0,9}/u.exec(text)?.[0] ??
    ''
  ).replace(/(?<=^|\W)(task|story|item|issue|ticket|feature|bug|step) #?$/i, '');
  const struck = /~~|<s>|<del>/.test(marks) ? '~~' : '';
  return [
    ...hintsInTitle(title, line.number),
    ...(marks ? hintsInTitle(`${marks}Title${struck}`, line.number) : []),
  ];
}

function hintsInRow({ title, line, blockedBy, dependsOn }: StoryRow): Hint[] {
  const isStruck = /^[\s|]*~~/.test(line.text);
  return [
    ...hintsInTitle(isStruck ? `~~${title.replaceAll('~~', '')}~~` : title, line.number),
    ...hintsInDetails(
      [`Blocked by: ${blockedBy}`, `Depends on: ${dependsOn}`].map((text) => ({ ...line, text })),
    ),
  ];
}

/** As in "Status: todo (blocked on the API)" or "Priority: someday". */
function hintsInLabel(label: Label): Hint[] {
  const { name, line, value } = label;
  switch (name) {
    case 'status':
      return hintsInTitle(`Status: ${value.slice(0, 400).replace(/~~[^~]*~~(?=.*\w)/, '')}`, line.number);
    case 'priority': {
      const hint = hintInSectionName(value, line.number);
      return hint && !value.includes('(') ? [{ ...hint, reason: `its priority is ${quoted(value)}` }] : [];
    }
    case 'dependencies':
      return valuesOf(label).flatMap(({ text }) =>
        hintsInDetails([{ ...line, text: `Depends on: ${text}` }]),
      );
    default:
      return [];
  }
}

/** The lines that are neither labels' values nor a quoted body above the labels, as `renderBacklog` writes one. */
function ownWords(lines: MarkdownLine[], labels: Label[]): MarkdownLine[] {
  const ofLabels = new Set(labels.flatMap(({ name, nested }) => (name === 'status' ? [] : nested)));
  const status = labels.find(({ name }) => name === 'status')?.line.number ?? 0;
  const isQuotedBody = lines.every(
    ({ number, indent, text }) => number >= status || indent === Infinity || text.startsWith('>'),
  );
  const labelLines = new Set(labels.map(({ line }) => line));
  return lines.flatMap((line) => {
    if (ofLabels.has(line) || (isQuotedBody && line.number < status)) return [];
    if (!labelLines.has(line)) return line;
    const blocked = /[|·•,;] ?[*_]{0,2}blocked by[^|·•]*/i.exec(line.text)?.[0];
    return blocked && !line.text.includes('`') ? { ...line, text: blocked.slice(1) } : [];
  });
}

function allBoxesTicked(lines: MarkdownLine[], line: number): Hint[] {
  const boxes = boxesOf({ lines, headings: [] });
  if (boxes.length === 0 || !boxes.every(isTicked)) return [];
  return [
    { meaning: 'done', line, reason: 'all its boxes are ticked, but it has no "Status: done"', sure: false },
  ];
}
