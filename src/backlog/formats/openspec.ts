import { boxHintsOf } from '../hints/boxes.ts';
import { notePreambleAbove } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { plainWords } from '../status-words.ts';
import { boxesOf, ticker, warnOfStrayBoxes } from '../syntax/checkboxes.ts';
import { between, listEntriesOf, parseMarkdown, withoutEmphasis } from '../syntax/markdown.ts';
import { sectionsOf, sectionStory } from '../syntax/sections.ts';
import { warnOfUnreadItems } from '../syntax/unread-items.ts';

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const { beside } = source;
  const specs = (await source.list(beside('specs'), 4)).filter((file) => file.endsWith('.md'));
  const documents = ['proposal.md', 'design.md', 'decisions.md'].map(beside);
  const context = await notes.attach(source, [...documents, ...specs]);
  const checklist = specs.flatMap((spec) => scenariosIn(notes.documents[spec] ?? ''));

  const markdown = parseMarkdown(source.text, notes);
  const boxes = boxesOf(markdown);
  const tick = ticker(boxes);
  const hints = boxHintsOf(markdown, boxes);
  const entries = sectionsOf(markdown, boxes).map((section) => {
    const { story, tasks } = sectionStory(markdown, section, hints, notes);
    return { story: { ...story, context, checklist }, mark: (done: boolean) => tick(tasks, done) };
  });
  notePreambleAbove(
    markdown,
    entries.map(({ story }) => story.lines[0]),
    notes,
  );
  // The decisions concern the whole change. They are asked once, by the story that the others wait for.
  const first = entries.find(({ story }) => story.status.state === 'open')?.story;
  if (first) first.questions = openDecisions(notes.documents[beside('decisions.md')] ?? '');
  warnOfStrayBoxes(markdown, boxes, entries, notes);
  warnOfUnreadItems(
    markdown,
    { stories: entries.map(({ story }) => story), boxes },
    '"- [ ] 1.1 Title"',
    notes,
  );
  return entries;
}

function scenariosIn(spec: string): string[] {
  const markdown = parseMarkdown(spec);
  return markdown.headings
    .filter(
      ({ text, parent }) => /^scenario\b/i.test(text) && !/^removed\b/i.test(parent?.parent?.text ?? ''),
    )
    .map(({ text, first, last }) => {
      const steps = listEntriesOf(between(markdown, first, last)).map((step) => withoutEmphasis(step.text));
      return [text.replace(/^scenario:?\s*/i, ''), steps.join(' ')].filter(Boolean).join(': ');
    });
}

/** Rows of a table that are classed `needs_human`, and have neither a closed status nor an answer. */
function openDecisions(decisions: string): string[] {
  const questions: string[] = [];
  let columns: string[] | undefined;
  for (const { text, hidden } of parseMarkdown(decisions).lines) {
    const cells = hidden ? [] : cellsOf(text);
    const words = cells.map(plainWords);
    if (cells.length < 2) columns = undefined;
    else if (!words.includes('needs human')) columns ??= words;
    else if (!words.some((word, index) => settles(word, columns?.[index] ?? '')))
      questions.push(
        cells
          .filter((_, index) => !/^(|needs human|open)$/.test(words[index] ?? ''))
          .map((cell) => cell.trim())
          .join(' — '),
      );
  }
  return questions;
}

function cellsOf(row: string): string[] {
  const inner = row.trim().replace(/^\||\|$/g, '');
  return inner.split(/(?<!\\)\|/);
}

function settles(cell: string, column: string): boolean {
  if (/^(resolved|answered|closed|decided|done)$/.test(cell)) return true;
  return /^(answer|resolution)$/.test(column) && !/^(|open|pending|tbd|todo|none|needs human)$/.test(cell);
}
