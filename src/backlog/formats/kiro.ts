import { boxHintsOf, leaveOutTasks } from '../hints/boxes.ts';
import { applyHints, finderOf } from '../hints/hint.ts';
import { notePreambleAbove } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { excluded } from '../status-words.ts';
import { idFromText, occurrences, storyWithHash } from '../story-ids.ts';
import {
  type Box,
  boxesOf,
  isTicked,
  lastLineOf,
  statusOfBoxes,
  ticker,
  warnOfStrayBoxes,
} from '../syntax/checkboxes.ts';
import {
  between,
  lastFilled,
  listEntriesOf,
  type Markdown,
  parseMarkdown,
  textOf,
  withoutEmphasis,
} from '../syntax/markdown.ts';
import { warnOfUnreadItems } from '../syntax/unread-items.ts';
import { wavesIn } from './kiro-waves.ts';

interface Task {
  id: string;
  title: string;
  box: Box;
  last: number;
  /** Boxes in it that are steps rather than tasks. */
  steps: Box[];
  parent: Task | undefined;
  /** Its children that are not optional. A task that has any is only their heading. */
  required: Task[];
}

const NUMBER = /^(?:task )?(\d+(?:\.\d+)*[a-z]?)(?:[.:)]\s*|\s+)/i;
const DEPENDS = /_Depends:_?([^_\n]*)/i;
/** The label is sometimes translated, so it is known by the numbers after it. */
const REQUIREMENTS = /(?:_(?!Depends)[^_:：\n]{1,30}[:：]_?|Validates: Requirements) ?(\d+\.\d[\d., ]*)/g;
const NUMBERS = /\d+(?:\.\d+)*/g;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const context = await notes.attach(
    source,
    ['requirements.md', 'bugfix.md', 'design.md'].map(source.beside),
  );
  const requirements = numberedCriteria(notes.documents[source.beside('requirements.md')] ?? '');

  const markdown = parseMarkdown(source.text, notes);
  const boxes = boxesOf(markdown);
  notePreambleAbove(
    markdown,
    boxes.map(({ line }) => line.number),
    notes,
  );
  const tick = ticker(boxes);
  const tasks = tasksOf(markdown, boxes);
  const textOfTask = ({ box, last }: Task): string => textOf(between(markdown, box.line.number, last));
  const dependenciesOf = dependencyReader(tasks, wavesIn(markdown, source, notes), notes);
  const hints = boxHintsOf(markdown, boxes);
  const find = finderOf(tasks.map(({ id, required }) => [id, required.at(-1)?.id ?? id]));
  const nextToRun = new Set(tasks.map(({ required }) => required.find(({ box }) => !isTicked(box))));
  const hintsOf = new Map(tasks.map((task) => [task, hints.of(task.box)]));
  const entries = tasks
    .filter(({ required }) => required.length === 0)
    .map((task): BacklogEntry => {
      const { id, title, box, parent } = task;
      const text = textOfTask(task);
      const cited = [...text.matchAll(REQUIREMENTS)].flatMap(([, list = '']) => list.match(NUMBERS) ?? []);
      const dependsOn = dependenciesOf(task, text);
      const isLeftOut = (box.optional || parent?.box.optional) && !isTicked(box);
      // A parent's own lines go with the child that is next to run, so that every open box lies in a story.
      const opener = parent && nextToRun.has(task) ? parent.box : box;
      const story = storyWithHash(notes, {
        id,
        title,
        body: parent ? `${text}\n\nIt is part of:\n\n${textOfTask(parent)}` : text,
        dependsOn: dependsOn ?? [],
        context,
        // One requirement is often met by several tasks together, so it is for the review, not for QA.
        checklist: [...new Set(cited)].flatMap((number) => requirements.get(number) ?? []),
        lines: [opener.line.number, task.last],
        status: isLeftOut ? excluded('it is optional') : statusOfBoxes([box]),
      });
      // Kiro has its own way to state dependencies.
      const said = (parent ? [task, parent] : [task])
        .flatMap((each) => hintsOf.get(each) ?? [])
        .filter(({ meaning }) => meaning !== 'dependency');
      applyHints(story, said, 'box', find, notes);
      const setAside = hints.setAside(story.status.state === 'open' ? task.steps : []);
      leaveOutTasks(story, setAside, notes);
      return {
        story,
        ordering: dependsOn ? 'stated' : /\(P\)/.test(box.text) ? 'parallel' : undefined,
        mark: (done, ticked) =>
          tick(
            boxesToMark(task, done, ticked).filter((each) => !setAside.has(each)),
            done,
          ),
      };
    });
  warnOfStrayBoxes(markdown, boxes, entries, notes);
  warnOfUnreadItems(
    markdown,
    { stories: entries.map(({ story }) => story), boxes },
    '"- [ ] 1. Title"',
    notes,
  );
  return entries;
}

/** Children may or may not be indented, so the hierarchy comes from the ids. */
function tasksOf(markdown: Markdown, boxes: Box[]): Task[] {
  const tasks: Task[] = [];
  const parents = new Map<string, Task>();
  const unique = occurrences();
  for (const box of boxes) {
    const text = withoutEmphasis(box.text);
    const [prefix = '', number] = NUMBER.exec(text) ?? [];
    const [top = '', child, deeper] = number?.split('.') ?? [];
    const previous = tasks.at(-1);
    const isInside = previous !== undefined && box.line.number <= previous.last;
    const last = lastLineOf(markdown, box);
    if (previous && (number ? deeper && number.startsWith(`${previous.id}.`) : isInside)) {
      previous.steps.push(box);
      previous.last = Math.max(previous.last, last);
      continue;
    }
    if (isInside) previous.last = lastFilled(markdown, box.line.number - 1);
    const title = text.slice(prefix.length).replace(/^\(P\) | \(P\)$/g, '');
    const parent = child ? parents.get(top) : undefined;
    const id = number ?? unique(idFromText(title));
    const task = { id, title, box, last, steps: [], parent, required: [] };
    if (!box.optional) parent?.required.push(task);
    if (number && !child) parents.set(top, task);
    tasks.push(task);
  }
  return tasks;
}

/** A parent is ticked with its last required child, and cleared with any. */
function boxesToMark(task: Task, done: boolean, ticked: ReadonlySet<string>): Box[] {
  const { parent, box, steps } = task;
  const own = [box, ...steps.filter(({ optional }) => !optional)];
  const isLast = parent?.required.every(
    (child) => child === task || isTicked(child.box) || ticked.has(child.id),
  );
  return parent && !box.optional && (isLast || !done) ? [parent.box, ...parent.steps, ...own] : own;
}

/** Gives what a task says it waits for, by `_Depends:_` or by its wave; undefined when it says nothing. */
function dependencyReader(
  tasks: Task[],
  waves: string[][],
  notes: Notes,
): (task: Task, text: string) => string[] | undefined {
  const leaves = new Map(tasks.map((task) => [task.id, task.required.length > 0 ? task.required : [task]]));
  const leavesOf = (ids: string[]): Task[] => ids.flatMap((id) => leaves.get(id) ?? []);
  const byWave = new Map<Task, Task[]>();
  let earlier: Task[] = [];
  for (const wave of waves.map(leavesOf)) {
    for (const task of wave) byWave.set(task, earlier);
    // A wave with nothing to run must not free the later ones from waiting for the earlier.
    const open = wave.filter(({ box }) => !box.optional && box.mark === '');
    if (open.length > 0) earlier = open;
  }
  return (task, text) => {
    const stated = DEPENDS.exec(text)?.[1];
    if (stated === undefined && !byWave.has(task)) return undefined;
    const ids = stated?.match(NUMBERS) ?? [];
    for (const id of ids.filter((id) => !leaves.has(id) && !isTicked(task.box)))
      notes.warn(task.box.line.number, `${task.id} depends on ${id}, which is not a task here.`);
    return [...leavesOf(ids), ...(byWave.get(task) ?? [])].flatMap((other) =>
      other === task ? [] : other.id,
    );
  };
}

/** The acceptance criteria of requirements.md, as `2.3` for the third of requirement 2. */
function numberedCriteria(requirements: string): Map<string, string> {
  const markdown = parseMarkdown(requirements);
  const criteria = new Map<string, string>();
  for (const { text, level, first, last } of markdown.headings) {
    const requirement = level > 1 && /^\D{0,20}(\d+)/.exec(text)?.[1];
    for (const entry of requirement ? listEntriesOf(between(markdown, first, last)) : []) {
      const number = /^\s*(\d+)\. /.exec(markdown.lines[entry.line - 1]?.text ?? '')?.[1];
      if (requirement && number) criteria.set(`${requirement}.${number}`, entry.text);
    }
  }
  return criteria;
}
