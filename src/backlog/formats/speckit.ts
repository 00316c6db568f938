import type { Story } from '../../domain/story.ts';
import { boxHintsOf } from '../hints/boxes.ts';
import { notePreambleAbove } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { type Box, boxesOf, outermost, ticker, warnOfStrayBoxes } from '../syntax/checkboxes.ts';
import {
  between,
  listEntriesOf,
  type Markdown,
  parseMarkdown,
  textOf,
  withoutEmphasis,
} from '../syntax/markdown.ts';
import { type Section, sectionsOf, sectionStory } from '../syntax/sections.ts';
import { warnOfUnreadItems } from '../syntax/unread-items.ts';

const TASK_ID = /^[*_~`[]{0,3}T-?(\d+)/;
const FINISHED_WITHOUT_BOX = /^\s*[-*+]\s+✅\s*([*`]{0,2}T\d.*)/;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const context = await notes.attach(source, ['spec.md', 'plan.md', 'data-model.md'].map(source.beside));
  const scenarios = scenariosByUserStory(notes.documents[source.beside('spec.md')] ?? '');

  const markdown = parseMarkdown(source.text, notes);
  const guidance = markdown.headings.find(({ text, level }) => level === 2 && /^dependencies/i.test(text));
  if (guidance) {
    const key = `${source.name}#dependencies`;
    context.push(key);
    notes.documents[key] = textOf(between(markdown, guidance.line.number, guidance.last));
  }

  const boxes = boxesOf(markdown);
  const tick = ticker(boxes, 'X');
  const hints = boxHintsOf(markdown, boxes);
  const phases = withTestsJoined(phasesOf(markdown, boxes)).map((phase) => {
    const { story, tasks } = sectionStory(markdown, phase, hints, notes);
    const tests = [...phase.body.matchAll(/^\*\*Independent Test[^:\n]{0,20}:(.+)/gim)];
    const userStories = new Set([...phase.body.matchAll(/\[US(\d+)\]/g)].map(([, number]) => number));
    story.criteria = story.criteria.concat(tests.map(([, text = '']) => ({ text: withoutEmphasis(text) })));
    story.checklist = [...userStories].flatMap((number) => scenarios.get(number) ?? []);
    story.context = context;
    const rewritable = tasks.filter(({ start }) => start >= 0);
    return { story, tasks: phase.boxes, mark: (done: boolean) => tick(rewritable, done) };
  });
  notePreambleAbove(
    markdown,
    phases.map(({ story }) => story.lines[0]),
    notes,
  );
  addStatedDependencies(phases, notes);
  warnOfStrayBoxes(markdown, boxes, phases, notes);
  warnOfUnreadItems(
    markdown,
    { stories: phases.map(({ story }) => story), boxes },
    '"- [ ] T001 Title"',
    notes,
  );
  return phases;
}

/** Where tasks have `T` ids, the other boxes beside them are review lists rather than work. */
function phasesOf(markdown: Markdown, boxes: Box[]): Section[] {
  const all = [...boxes, ...finishedWithoutBox(markdown)].sort((a, b) => a.line.number - b.line.number);
  const sections = sectionsOf(markdown, all);
  if (!all.some(({ text }) => TASK_ID.test(text))) return sections;
  return sections.flatMap((section) => {
    const tasks = outermost(markdown, section.boxes).filter(({ box }) => TASK_ID.test(box.text));
    if (tasks.length > 0) return { ...section, boxes: tasks.flatMap(({ box, nested }) => [box, ...nested]) };
    const isWork = /^\d/.test(section.id) || section.boxes.some(({ text }) => TASK_ID.test(text));
    return isWork ? section : [];
  });
}

/** Older templates have a phase of tests that must fail. Alone it could never pass the checks. */
function withTestsJoined(phases: Section[]): Section[] {
  const isTestsFirst = (phase?: Section): boolean => /^tests? first\b/i.test(phase?.title ?? '');
  return phases.flatMap((phase, index) => {
    const tests = phases[index - 1];
    if (isTestsFirst(phase)) return phases[index + 1] && !isTestsFirst(phases[index + 1]) ? [] : phase;
    if (!tests || !isTestsFirst(tests)) return phase;
    return {
      ...phase,
      lines: [tests.lines[0], phase.lines[1]],
      body: `First write these tests:\n\n${tests.body}\n\nThen make them pass:\n\n${phase.body}`,
      boxes: [...tests.boxes, ...phase.boxes],
    };
  });
}

/** `- ✅ T001` counts as a ticked box that has no place in the text to rewrite. */
function finishedWithoutBox({ lines, headings }: Markdown): Box[] {
  let next = 0;
  return lines.flatMap((line) => {
    if (headings[next]?.line === line) next++;
    const text = line.hidden ? undefined : FINISHED_WITHOUT_BOX.exec(line.text)?.[1];
    return text
      ? { start: -1, end: -1, mark: 'x', optional: false, text, line, heading: headings[next - 1] }
      : [];
  });
}

/** `(depends on T012, T024..T028)` ties a phase to the earlier phases that hold those tasks. */
function addStatedDependencies(phases: { story: Story; tasks: Box[] }[], notes: Notes): void {
  const phaseOf = new Map<number, string>();
  for (const { story, tasks } of phases) {
    const stated = tasks
      .flatMap(({ text }) => /\(depends on ([^()]{1,400})/i.exec(text)?.[1] ?? [])
      .join(' ');
    const numbers = [...stated.matchAll(/T(\d{1,4})(?:\s?(?:\.\.|[-–])\s?T?(\d{1,4}))?/g)].flatMap(
      ([, from, to = from]) => {
        const named = range(Number(from), Number(to));
        notes.count('dependencies', named.length);
        return named;
      },
    );
    story.dependsOn = [...new Set(numbers.flatMap((number) => phaseOf.get(number) ?? []))];
    for (const { text } of tasks) phaseOf.set(Number(TASK_ID.exec(text)?.[1]), story.id);
  }
}

function range(from: number, to: number): number[] {
  return Array.from({ length: Math.min(to - from + 1, 200) }, (_, step) => from + step);
}

function scenariosByUserStory(spec: string): Map<string | undefined, string[]> {
  const markdown = parseMarkdown(spec);
  return new Map(
    markdown.headings.map(({ text, first, last }) => [
      /^user story (\d+)/i.exec(text)?.[1],
      listEntriesOf(between(markdown, first, last))
        .map((entry) => withoutEmphasis(entry.text))
        .filter((entry) => /^given\b/i.test(entry)),
    ]),
  );
}
