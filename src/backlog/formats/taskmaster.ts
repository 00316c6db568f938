import { editFile } from '../edit.ts';
import { type BacklogEntry, type Edit, type MarkRequest, Notes, type Source } from '../reader-types.ts';
import { priorityOf, statusFromWords } from '../status-words.ts';
import { idFromText, storyWithHash } from '../story-ids.ts';
import { parseJsonTree, setField } from '../syntax/json.ts';
import {
  describeNode,
  field,
  itemsIn,
  type Node,
  objectsAmong,
  textIn,
  textsIn,
} from '../syntax/json-yaml-nodes.ts';

const WORDS = { open: /^(|pending|to ?do)$/, done: /^(done|completed)$/ };

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const tags = tagsIn(parseJsonTree(source.text, source.name));
  const stateFile = source.beside('../state.json');
  const state = await source.read(stateFile);
  const current = state?.trim() ? textIn(parseJsonTree(state, stateFile), 'currentTag') : '';
  const active = tags.get(current) ?? tags.get('master') ?? [...tags.values()][0];
  for (const [name, tag] of tags)
    if (tag !== active)
      notes.warn(tag.lines[0], `The tag "${name}" is not the active one, so its tasks are left out.`);
  return entriesIn(active, notes);
}

/** Ids repeat from tag to tag, and the active one may have changed, so a task with the same text goes first. */
export async function mark({ backlog, story, done, read }: MarkRequest): Promise<Map<string, Buffer>> {
  return editFile(backlog.path, await read(backlog.path), (text) => {
    const tags = [...tagsIn(parseJsonTree(text, backlog.path)).values()];
    const id = story.id.replace(/~\d+$/, '');
    const tasks = tags
      .flatMap((tag) => itemsIn(tag, 'tasks'))
      .filter((task) => task.fields && idOf(task).normalize() === id);
    const same = tasks.filter((task) => entryOf(task, new Notes()).story.hash === story.hash);
    const [task] = same.length > 0 || tags.length > 1 ? same : tasks;
    const meant = same.find(({ lines }) => lines[0] === story.lines[0]) ?? task;
    return meant ? editsFor(meant, done) : [];
  });
}

/** A tag is a value with tasks. A legacy file is one itself. */
function tagsIn(root: Node): Map<string, Node> {
  const hasTasks = ([, node]: readonly [string, Node]): boolean => field(node, 'tasks')?.items !== undefined;
  const tags = [...(root.fields ?? []), ['master', root] as const].filter(hasTasks);
  return new Map(tags.length > 0 ? tags : [...(field(root, 'tags')?.fields ?? [])].filter(hasTasks));
}

function entriesIn(tag: Node | undefined, notes: Notes): BacklogEntry[] {
  const entries = objectsAmong(itemsIn(tag, 'tasks'), notes).map((task) => entryOf(task, notes));
  const ids = new Set(entries.map(({ story }) => story.id));
  // A dependency on a subtask is one on its task.
  for (const { story } of entries)
    story.dependsOn = story.dependsOn
      .map((id) => (ids.has(id) ? id : id.replace(/\..*/, '')))
      .filter((id) => id !== story.id);
  return entries;
}

function entryOf(task: Node, notes: Notes): BacklogEntry {
  const subtasks = itemsIn(task, 'subtasks').map(
    (subtask) =>
      `### ${subtask.text ?? textIn(subtask, 'title')}\n\n${describeNode(subtask, 'description', 'details', 'testStrategy')}`,
  );
  const lineOf = (name: string): number => (field(task, name) ?? task).lines[0];
  const story = storyWithHash(notes, {
    id: idOf(task),
    title: textIn(task, 'title'),
    body: [describeNode(task, 'description', 'details'), ...subtasks].join('\n\n').trim(),
    criteria: textsIn(task, 'testStrategy').map((text) => ({ text })),
    dependsOn: textsIn(task, 'dependencies'),
    priority: priorityOf(textIn(task, 'priority'), lineOf('priority'), notes),
    lines: task.lines,
    status: statusFromWords(textIn(task, 'status'), WORDS, lineOf('status'), notes),
  });
  return { story, ordering: 'stated' };
}

function idOf(task: Node): string {
  return textIn(task, 'id') || idFromText(textIn(task, 'title'));
}

/** Subtasks follow their task, except those that someone has dropped or put off. */
function editsFor(task: Node, done: boolean): Edit[] {
  const isDone = (node: Node): boolean => WORDS.done.test(textIn(node, 'status').toLowerCase());
  if (isDone(task) === done) return [];
  const subtasks = itemsIn(task, 'subtasks').filter(
    (subtask) => !/^(|cancelled|deferred)$/i.test(textIn(subtask, 'status')) && isDone(subtask) !== done,
  );
  return [task, ...subtasks].map((node) => setField(node, 'status', done ? 'done' : 'pending'));
}
