import path from 'node:path';
import type { Entry, Notes, Source } from '../reader.ts';
import { boxesOf, ticker, warnOfStrayBoxes } from '../syntax/boxes.ts';
import { between, entriesOf, parseMarkdown, withoutEmphasis } from '../syntax/markdown.ts';
import { sectionsOf, sectionStory } from '../syntax/sections.ts';
import { plainWords } from '../vocabulary.ts';

export async function read(source: Source, notes: Notes): Promise<Entry[]> {
  const [folder] = source.folders;
  const beside = (name: string): string => path.join(folder, name);
  const specs = (await source.list(beside('specs'), 4)).filter((file) => file.endsWith('.md'));
  const context = await notes.attach(source, [
    ...['proposal.md', 'design.md', 'decisions.md'].map(beside),
    ...specs,
  ]);
  const checklist = specs.flatMap((spec) => scenariosIn(notes.documents[spec] ?? ''));

  const markdown = parseMarkdown(source.text, notes);
  const boxes = boxesOf(markdown);
  const tick = ticker(boxes);
  const entries = sectionsOf(markdown, boxes).map((section) => ({
    story: { ...sectionStory(markdown, section, notes), context, checklist },
    mark: (done: boolean) => tick(section.boxes, done),
  }));
  const stories = entries.map(({ story }) => story);
  // The decisions concern the whole change. They are asked once, by the story that the others wait for.
  const first = stories.find(({ status }) => status.state === 'open');
  if (first) first.questions = openDecisions(notes.documents[beside('decisions.md')] ?? '');
  warnOfStrayBoxes(markdown, boxes, stories, notes);
  return entries;
}

function scenariosIn(spec: string): string[] {
  const markdown = parseMarkdown(spec);
  return markdown.headings
    .filter(
      ({ text, parent }) => /^scenario\b/i.test(text) && !/^removed\b/i.test(parent?.parent?.text ?? ''),
    )
    .map(({ text, first, last }) => {
      const steps = entriesOf(between(markdown, first, last)).map((step) => withoutEmphasis(step.text));
      return [text.replace(/^scenario:?\s*/i, ''), steps.join(' ')].filter(Boolean).join(': ');
    });
}

/** Rows of a table that are classed `needs_human`, and have neither a closed status nor an answer. */
function openDecisions(decisions: string): string[] {
  const questions: string[] = [];
  let columns: string[] | undefined;
  for (const { text, hidden } of parseMarkdown(decisions).lines) {
    const cells = hidden
      ? []
      : text
          .trim()
          .replace(/^\||\|$/g, '')
          .split(/(?<!\\)\|/);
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

function settles(cell: string, column: string): boolean {
  if (/^(resolved|answered|closed|decided|done)$/.test(cell)) return true;
  return /^(answer|resolution)$/.test(column) && !/^(|open|pending|tbd|todo|none|needs human)$/.test(cell);
}
