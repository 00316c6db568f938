// Hints for a story of BACKLOG.md.
import { boxesOf, isTicked } from '../syntax/checkboxes.ts';
import { type Label, valuesOf } from '../syntax/labels.ts';
import { between, type Heading, type Markdown, type MarkdownLine } from '../syntax/markdown.ts';
import type { StoryInTable } from '../syntax/story-rows.ts';
import type { WrittenStory } from '../syntax/written-stories.ts';
import { hintsInDetails } from './details.ts';
import { type Hint, inQuotes } from './hint.ts';
import { hintInSectionName } from './section-names.ts';
import { hintsInTitle } from './titles.ts';

const BEFORE_ID =
  /^.{0,40}?(?=(?:(?:task|story|item|issue|ticket|feature|bug|step)\s#?)?\p{L}{0,20}-?\d)|^\P{L}{0,9}/iu;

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
    ...hintsInDetails([...story.prose, ...labels.flatMap(blockerAfter)]),
    ...allStruck(story.prose),
    ...(hasStatus ? [] : allBoxesTicked(below, lines[0])),
  ];
}

function hintsInHeading({ text, line: { number: line } }: Heading, { title }: WrittenStory): Hint[] {
  const box = /^\[[xX~-]\]/.exec(text)?.[0];
  if (box)
    return [
      { meaning: /x/i.test(box) ? 'done' : 'under way', line, reason: `it is marked ${box}`, sure: true },
    ];
  // A tag or a strike-through may start before the id, so it is read as if it stood before a plain title.
  const titleAt = text.lastIndexOf(title);
  const marks = BEFORE_ID.exec(titleAt > 0 ? text.slice(0, titleAt) : text)?.[0] ?? '';
  const struck = /~~|<s>|<del>/.test(marks) ? '~~' : '';
  return [...hintsInTitle(title, line), ...(marks ? hintsInTitle(`${marks}Title${struck}`, line) : [])];
}

function hintsInRow({ title, line, blockedBy, dependsOn, prose }: StoryInTable): Hint[] {
  const isStruck = /^[\s|]*~~/.test(line.text);
  return [
    ...hintsInTitle(isStruck ? `~~${title.replaceAll('~~', '')}~~` : title, line.number),
    ...hintsInDetails(
      [`Blocked by: ${blockedBy}`, `Depends on: ${dependsOn}`].map((text) => ({ ...line, text })),
    ),
    ...prose.flatMap((cell) => hintsInDetails([cell])),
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
      return hint && !value.includes('(') ? [{ ...hint, reason: `its priority is ${inQuotes(value)}` }] : [];
    }
    case 'dependencies':
      return valuesOf(label).flatMap(({ text }) =>
        hintsInDetails([{ ...line, text: `Depends on: ${text}` }]),
      );
    default:
      return [];
  }
}

/** As in `**Priority:** low | **Blocked by:** A1`. */
function blockerAfter({ line }: Label): MarkdownLine[] {
  const blocked = /[|·•,;] ?[*_]{0,2}blocked by[^|·•]*/i.exec(line.text)?.[0];
  return blocked && !line.text.includes('`') ? [{ ...line, text: blocked.slice(1) }] : [];
}

function allStruck(prose: MarkdownLine[]): Hint[] {
  const written = prose.filter(({ indent }) => indent !== Infinity);
  const [first] = written;
  if (!first || !written.every(({ text }) => /^[\s*-]{0,9}~~[^~]*~~\s*$/.test(text))) return [];
  return [{ meaning: 'dropped', line: first.number, reason: 'all its text is struck out', sure: false }];
}

function allBoxesTicked(lines: MarkdownLine[], line: number): Hint[] {
  const boxes = boxesOf({ lines, headings: [] });
  if (boxes.length === 0 || !boxes.every(isTicked)) return [];
  return [
    { meaning: 'done', line, reason: 'all its boxes are ticked, but it has no "Status: done"', sure: false },
  ];
}
