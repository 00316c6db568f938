// The Backlog.md tool keeps one file for each task, such as `backlog/tasks/task-7 - Print-the-table.md`.
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import type { Story } from '../../domain/story.ts';
import { editFile } from '../edit.ts';
import { applyHints } from '../hints/hint.ts';
import { hintsInTitle } from '../hints/titles.ts';
import { refuseOver } from '../limits.ts';
import type { BacklogEntry, MarkRequest, Notes, Source } from '../reader-types.ts';
import { excluded, plainWords, priorityOf, statusFromWords, type StatusWords } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import { frontMatterOf, setStatusInFrontMatter, statusInFrontMatter } from '../syntax/front-matter.ts';
import { type Node, textIn, textsIn } from '../syntax/json-yaml-nodes.ts';
import { criterionOf } from '../syntax/label-values.ts';
import { lineFinder } from '../syntax/lines.ts';
import { between, listEntriesOf, parseMarkdown, textOf } from '../syntax/markdown.ts';
import { statusesFor } from './backlog-md-statuses.ts';

interface Task {
  story: Story;
  parent: string;
  hasCriteria: boolean;
}

export const TASK_FILE = /(?:^|\/)(\p{L}+-\d+(?:\.\d+)*) - ([^/]*)\.md$/u;
/** The tool accepts `assignee: @ana`, which is not YAML. */
const PEOPLE = /^(?:assignee|reporter):.*(?:\r?\n[ \t]+-.*)*/gm;
const SECTION_MARKER = /^<!-- [A-Z_:]+ -->$/;

/** The source is the folder of tasks, or one file in it. */
export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const [folder] = source.folders;
  const { words } = await statusesFor(folder, (file) => source.read(file));
  const all = await taskFilesIn(source, folder);
  const named = source.isFolder ? [] : [source.beside(path.basename(source.name))];
  refuseOver('stories', all.length);

  const finished = new Set((await taskFilesIn(source, path.join(folder, '../completed'))).map(numberInFile));
  const tasks: Task[] = [];
  for (const file of new Set([...named, ...all])) {
    const text = (await source.read(file)) ?? '';
    notes.count('characters in its stories', text.length);
    if (source.isFolder)
      tasks.push(await notes.about(path.basename(file), () => taskIn(file, text, words, notes)));
    else if (file === named[0]) tasks.push(await taskIn(file, text, words, notes));
    else if (isDone(text, words)) finished.add(numberInFile(file));
  }
  if (source.isFolder) for (const file of all) notes.statusFiles.push(path.basename(file));
  linkTasks(tasks, finished);
  return tasks.map(({ story }) => ({ story, ordering: 'stated' }));
}

export async function mark({ backlog, story, done, read }: MarkRequest): Promise<Map<string, Buffer>> {
  const file = backlog.statusFiles.find((each) => numberInFile(each) === numberOf(story.id));
  if (!file) return new Map();
  const statuses = await statusesFor(path.dirname(file), async (name) => (await read(name))?.toString());
  return editFile(file, await read(file), (text) =>
    isDone(text, statuses.words) === done
      ? []
      : [setStatusInFrontMatter(text, done ? statuses.done : statuses.open)],
  );
}

async function taskFilesIn(source: Source, folder: string): Promise<string[]> {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return (await source.list(folder))
    .filter((file) => TASK_FILE.test(file))
    .sort((a, b) => compare(numberInFile(a), numberInFile(b)));
}

async function taskIn(file: string, text: string, words: StatusWords, notes: Notes): Promise<Task> {
  const [, idInName = path.basename(file, '.md'), titleInName = ''] = TASK_FILE.exec(file) ?? [];
  const frontMatter = frontMatterOf(text);
  const fields = await fieldsOf(frontMatter, file, notes);
  const markdown = parseMarkdown(text.slice(frontMatter.length));
  const heading = markdown.headings.find((each) => /^acceptance criteria/i.test(each.text));
  const shown = (first: number, last: number): typeof markdown.lines =>
    between(markdown, first, last).filter((line) => !SECTION_MARKER.test(line.text));
  const criteria = listEntriesOf(heading ? shown(heading.first, heading.last) : []).map((entry) =>
    criterionOf(entry.text.replace(/^(\[.\] )#\d+ /, '$1')),
  );
  // The tool adds plans, notes and comments as work goes on, so they are no part of the hash.
  const description = markdown.headings.find((each) => /^description$/i.test(each.text));
  const token = statusInFrontMatter(text);
  const statusLine = lineFinder(frontMatter)(token?.start ?? 0);
  const [id, milestone] = [textIn(fields, 'id'), textIn(fields, 'milestone')];
  const story = storyWithHash(notes, {
    id: numberOf(id) === numberOf(idInName) ? id : idInName,
    title: textIn(fields, 'title') || titleInName.replaceAll('-', ' '),
    body: description ? textOf(shown(description.first, description.last)) : '',
    criteria,
    dependsOn: textsIn(fields, 'dependencies'),
    priority: priorityOf(textIn(fields, 'priority'), 1, notes),
    ...(milestone && { epic: milestone }),
    lines: [1, lineFinder(text)(text.trimEnd().length)],
    status: fields
      ? statusFromWords(token?.text ?? '', words, statusLine, notes)
      : excluded('its front matter cannot be read', false),
  });
  story.body = textOf(shown(1, markdown.lines.length));
  applyHints(
    story,
    hintsInTitle(story.title, 1).filter(({ awaited }) => !awaited),
    'label',
    () => undefined,
    notes,
  );
  return { story, parent: textIn(fields, 'parent_task_id'), hasCriteria: criteria.length > 0 };
}

/** One broken file must not refuse all the others. */
async function fieldsOf(frontMatter: string, file: string, notes: Notes): Promise<Node | undefined> {
  const { parseYamlTree } = await import('../syntax/yaml.ts');
  try {
    if (frontMatter) return parseYamlTree(frontMatter.slice(0, -3).replace(PEOPLE, ''), file);
    notes.warn(1, 'This task has no front matter, so it is left out.');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notes.warn(1, `This task is left out. ${error.faults.map(({ cause }) => cause).join(' ')}`);
  }
  return undefined;
}

/** Spells dependencies as the stories' ids, and makes each parent wait for its subtasks. */
function linkTasks(tasks: Task[], finished: Set<string>): void {
  const byNumber = new Map<string, Task>();
  for (const task of tasks) {
    const twin = byNumber.get(numberOf(task.story.id));
    for (const { story } of twin ? [twin, task] : [])
      if (story.status.state === 'open')
        story.status = excluded('another task file has the same number', false);
    byNumber.set(numberOf(task.story.id), twin ?? task);
  }
  for (const { story, parent } of tasks)
    story.dependsOn = story.dependsOn
      .filter((id) => !parent || numberOf(id) !== numberOf(parent))
      .flatMap((id) => byNumber.get(numberOf(id))?.story.id ?? (finished.has(numberOf(id)) ? [] : id));
  for (const { story, parent } of tasks) {
    const whole = parent ? byNumber.get(numberOf(parent)) : undefined;
    if (whole?.story.status.state !== 'open') continue;
    if (whole.hasCriteria) whole.story.dependsOn.push(story.id);
    else whole.story.status = excluded('it only holds its subtasks');
  }
}

function isDone(text: string, words: StatusWords): boolean {
  return words.done.test(plainWords(statusInFrontMatter(text)?.text ?? ''));
}

/** `7.1` for `task-007.01` and for `BACK-7.1`: a project may change its prefix and its padding. */
function numberOf(id: string): string {
  return id.replace(/^\p{L}+-/u, '').replace(/\b0+(?=\d)/g, '');
}

function numberInFile(file: string): string {
  return numberOf(TASK_FILE.exec(file)?.[1] ?? '');
}
