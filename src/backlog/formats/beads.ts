// The file is only an export of Beads' database, so it is never written.
import path from 'node:path';
import type { Story } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { excluded, priorityOf, statusFromWords } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import { parseJsonTree } from '../syntax/json.ts';
import { linesOf } from '../syntax/lines.ts';
import { describeNode, flagIn, itemsIn, type Node, objectsAmong, textIn } from '../syntax/json-yaml-nodes.ts';

const WORDS = { open: /^(|open)$/, done: /^closed$/ };
const WORK = /^(|task|bug|feature|chore|story)$/i;
const WAITS = ['blocks', 'conditional-blocks', 'waits-for'];
const MAX_ANCESTORS = 10;
const CLOSE_TIMEOUT = 60_000;

const parentsOf = remembered((issue) => targetsOf(issue, ['parent-child']));
const awaitedBy = remembered((issue) => targetsOf(issue, WAITS));

export function read(source: Source, notes: Notes): BacklogEntry[] {
  const records = linesOf(source.text).flatMap(({ text, number }) =>
    /^\s*(\/\/|$)/.test(text) ? [] : parseJsonTree(text, source.name, number),
  );
  const issues = objectsAmong(records, notes).filter((record) => {
    const problem = whyNoIssue(record);
    if (problem) notes.warn(record.lines[0], `This line is left out: ${problem}.`);
    return !problem;
  });
  const byId = new Map(issues.map((issue) => [textIn(issue, 'id'), issue]));
  const children = new Map<string, string[]>();
  for (const [id, issue] of byId)
    for (const parent of parentsOf(issue)) if (!children.get(parent)?.push(id)) children.set(parent, [id]);
  const deleted = new Set(records.filter(isDeleted).map((record) => textIn(record, 'id')));

  const ancestorsOf = remembered((issue) => walkParents(issue, byId));

  return issues.map((issue) => {
    const story = storyFrom(issue, notes);
    const ancestors = ancestorsOf(issue);
    // A child is blocked when its parent is, though not by the parent itself or by the parent's own children.
    const awaited = new Set(awaitedBy(issue));
    for (const ancestor of ancestors)
      for (const id of awaitedBy(ancestor)) {
        notes.count('dependencies');
        if (!ancestorsOf(byId.get(id) ?? ancestor).includes(ancestor)) awaited.add(id);
      }
    for (const ancestor of ancestors) awaited.delete(textIn(ancestor, 'id'));
    // Whoever waits for an epic waits for the work in it.
    for (const id of awaited) {
      const inside = isOpenEpic(byId.get(id)) ? (children.get(id) ?? []) : [];
      for (const child of inside) awaited.add(child);
      if (inside.length === 0 && id !== story.id && !deleted.has(id)) story.dependsOn.push(id);
    }
    notes.count('dependencies', awaited.size);
    const epic = ancestors.find(isEpic);
    if (epic) story.epic = oneLine(textIn(epic, 'id'));
    const held = ancestors.find((each) => /^(blocked|deferred)$/.test(textIn(each, 'status')));
    if (held && story.status.state === 'open')
      story.status = excluded(`its parent ${textIn(held, 'id')} is ${textIn(held, 'status')}`);
    return { story, ordering: 'stated' };
  });
}

/** One at a time and in this order, since bd succeeds if any one issue closes, and refuses one whose blocker is open. */
export async function close(file: string, ids: string[], env = process.env): Promise<string[]> {
  const closed: string[] = [];
  const openByCause = new Map<string, string[]>();
  for (const id of ids) {
    const cause = await whyNotClosed(path.dirname(path.dirname(file)), id, env);
    if (cause === undefined) closed.push(id);
    else openByCause.set(cause, [...(openByCause.get(cause) ?? []), id]);
  }
  return [
    ...(closed.length > 0 ? [`Closed in Beads: ${closed.join(', ')}.`] : []),
    ...[...openByCause].map(
      ([cause, open]) => `Still open in Beads, because ${cause}. To close: bd close ${open.join(' ')}`,
    ),
  ];
}

async function whyNotClosed(cwd: string, id: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  // Loaded here, since `tidemill backlog` loads every format and would start much later with execa.
  const { execa } = await import('execa');
  const options = { cwd, env, stdin: 'ignore', timeout: CLOSE_TIMEOUT, reject: false } as const;
  const args = ['close', id, '--reason', 'Landed by Tidemill'];
  const { failed, code, stderr, shortMessage } = await execa('bd', args, options);
  if (code === 'ENOENT') return 'bd is not installed';
  // Some versions of bd say that they refuse, and still exit with 0.
  const isRefused = failed || /^(error|cannot)\b/im.test(stderr);
  return isRefused ? `bd failed (${oneLine(stderr || (shortMessage ?? ''))})` : undefined;
}

/** Names and addresses, such as `owner`, stay out of the story and so out of prompts. */
function storyFrom(issue: Node, notes: Notes): Story {
  const [line] = issue.lines;
  const type = textIn(issue, 'issue_type');
  const status = statusFromWords(textIn(issue, 'status'), WORDS, line, notes);
  const isWork = WORK.test(type) && !flagIn(issue, 'ephemeral') && !flagIn(issue, 'is_template');
  const reason = isEpic(issue)
    ? 'an epic only holds other issues'
    : `this ${type} is bookkeeping rather than work`;
  const criteria = textIn(issue, 'acceptance_criteria').split(/^ {0,3}(?:[-*]|\d+\.) +(?:\[.\] )?/m);
  return storyWithHash(notes, {
    id: textIn(issue, 'id'),
    title: textIn(issue, 'title'),
    body: describeNode(issue, 'description', 'design', 'notes'),
    criteria: criteria.flatMap((text) => (text.trim() ? { text: text.trim() } : [])),
    priority: priorityOf(textIn(issue, 'priority').replace(/^\d$/, 'P$&'), line, notes),
    lines: issue.lines,
    status: isWork || status.state === 'done' ? status : excluded(reason, false),
  });
}

function whyNoIssue(record: Node): string | undefined {
  const type = textIn(record, '_type');
  if (record.fields?.has('_type') && type !== 'issue') return `it is a ${type}, not an issue`;
  if (isDeleted(record)) return 'the issue was deleted';
  // An id becomes an argument of `bd`, where it must not pass for an option.
  return /^[^\s-]\S*$/.test(textIn(record, 'id')) ? undefined : 'it has no usable id';
}

function targetsOf(issue: Node, types: string[]): string[] {
  return itemsIn(issue, 'dependencies')
    .filter((edge) => types.includes(textIn(edge, 'type', 'dependency_type') || 'blocks'))
    .flatMap((edge) => (edge.text ?? textIn(edge, 'depends_on_id', 'id')) || []);
}

function walkParents(issue: Node, byId: Map<string, Node>): Node[] {
  const found = new Set([issue]);
  for (const each of found)
    for (const id of parentsOf(each).slice(0, MAX_ANCESTORS))
      if (found.size <= MAX_ANCESTORS) found.add(byId.get(id) ?? issue);
  return [...found].slice(1);
}

/** Each of an epic's children asks the same of it. */
function remembered<T>(find: (issue: Node) => T[]): (issue: Node) => T[] {
  const known = new WeakMap<Node, T[]>();
  return (issue) => {
    const found = known.get(issue) ?? find(issue);
    known.set(issue, found);
    return found;
  };
}

function isDeleted(record: Node): boolean {
  return textIn(record, 'status') === 'tombstone';
}

function isEpic(issue: Node | undefined): boolean {
  return textIn(issue, 'issue_type') === 'epic';
}

function isOpenEpic(issue: Node | undefined): boolean {
  return isEpic(issue) && textIn(issue, 'status') !== 'closed';
}
