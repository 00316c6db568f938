import type { Story } from '../../domain/story.ts';
import type { TextEdit } from '../../domain/text.ts';
import { notePreambleIn } from '../preamble.ts';
import { type BacklogEntry, Notes, type Source } from '../reader-types.ts';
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
/** What the tool writes for a tag that nobody has described. */
const STOCK_DESCRIPTION = /^(Tasks for \S+ context|Tag created on .*|Copy of .* created on .*)$/;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const tags = tagsIn(parseJsonTree(source.text, source.name));
  const stateFile = source.beside('../state.json');
  const state = await source.read(stateFile);
  const current = state?.trim() ? textIn(parseJsonTree(state, stateFile), 'currentTag') : '';
  const active = tags.get(current) ?? tags.get('master') ?? [...tags.values()][0];
  for (const [name, tag] of tags)
    if (tag !== active)
      notes.warn(tag.lines[0], `The tag "${name}" is not the active one, so its tasks are left out.`);
  const metadata = field(active, 'metadata');
  if (!STOCK_DESCRIPTION.test(textIn(metadata, 'description'))) notePreambleIn(metadata, notes);
  return entriesIn(active, notes);
}

/** Ids repeat from tag to tag, and the active one may have changed, so a task with the same text goes first. */
export function locate({ name, text }: Source): (story: Story) => BacklogEntry | undefined {
  const tags = [...tagsIn(parseJsonTree(text, name)).values()];
  const entries = tags.flatMap((tag) => entriesIn(tag, new Notes()));
  return ({ id, hash, lines }) => {
    const bareId = id.replace(/~\d+$/, '');
    const named = entries.filter(({ story }) => story.id === bareId);
    const same = named.filter(({ story }) => story.hash === hash);
    const [first] = same.length > 0 || tags.length > 1 ? same : named;
    return same.find(({ story }) => story.lines[0] === lines[0]) ?? first;
  };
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
  return { story, node: task, ordering: 'stated', mark: (done) => editsFor(task, done) };
}

function idOf(task: Node): string {
  return textIn(task, 'id') || idFromText(textIn(task, 'title'));
}

/** Subtasks follow their task, except those that someone has dropped or put off. */
function editsFor(task: Node, done: boolean): TextEdit[] {
  const isDone = (node: Node): boolean => WORDS.done.test(textIn(node, 'status').toLowerCase());
  const subtasks = itemsIn(task, 'subtasks').filter(
    (subtask) => !/^(|cancelled|deferred)$/i.test(textIn(subtask, 'status')) && isDone(subtask) !== done,
  );
  return [task, ...subtasks].map((node) => setField(node, 'status', done ? 'done' : 'pending'));
}
