// Adds a story to the JSON formats, with the fields that their own tools expect.
import type { TextEdit } from '../../domain/text.ts';
import type { BacklogEntry } from '../reader-types.ts';
import { addAfter } from '../syntax/json.ts';
import { field, type Node } from '../syntax/json-yaml-nodes.ts';
import type { StoryDraft } from './draft.ts';

export function asRalphStory(draft: StoryDraft, text: string, entries: BacklogEntry[]): TextEdit[] {
  const last = entries.at(-1)?.node;
  if (!last) return [];
  const story = {
    id: idLike(last, draft.id),
    title: draft.title,
    description: draft.body,
    acceptanceCriteria: draft.criteria.map(({ text, check }) =>
      check ? { text, testCommand: check } : text,
    ),
    priority: entries.reduce((most, { story }) => Math.max(most, story.priority), 0) + 1,
    passes: false,
    notes: '',
  };
  const stated = { ...story, dependsOn: draft.after.map(({ id }) => idLike(last, id)) };
  // The first `dependsOn` in a file would free all its other stories from going one by one.
  return (draft.after.length > 0 ? [story, stated] : [story]).map((each) => addAfter(text, last, each));
}

export function asTaskmasterTask(draft: StoryDraft, text: string, entries: BacklogEntry[]): TextEdit[] {
  const last = entries.at(-1)?.node;
  if (!last) return [];
  const task = {
    id: idLike(last, draft.id),
    title: draft.title,
    description: draft.body,
    details: '',
    testStrategy: draft.criteria.map((criterion) => criterion.text).join('\n'),
    status: 'pending',
    dependencies: draft.after.map(({ id }) => idLike(last, id)),
    priority: 'medium',
    subtasks: [],
  };
  return [addAfter(text, last, task)];
}

/** A number where the file's ids are numbers. */
function idLike(model: Node, id: string): string | number {
  return !field(model, 'id')?.quote && String(Number(id)) === id ? Number(id) : id;
}
