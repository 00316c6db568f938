import path from 'node:path';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { notePreambleIn } from '../preamble.ts';
import type { BacklogEntry, Notes, Source } from '../reader-types.ts';
import { EVERYDAY_WORDS, priorityOf, statusFromWords } from '../status-words.ts';
import { idFromText, storyWithHash } from '../story-ids.ts';
import { parseJsonTree, setField } from '../syntax/json.ts';
import { field, itemsIn, type Node, objectsAmong, textIn, textsIn } from '../syntax/json-yaml-nodes.ts';

const WORDS = { open: /^(|todo)$/, done: EVERYDAY_WORDS.done };

export function read(source: Source, notes: Notes): BacklogEntry[] {
  const root = parseJsonTree(source.text, source.name);
  notePreambleIn(root, notes);
  return objectsAmong(root.items ?? itemsIn(root, 'items'), notes).map((item) => {
    const prompt = textIn(item, 'prompt');
    const title = textIn(item, 'title') || (prompt.split('\n')[0] ?? '');
    const folder = folderOf(item, notes);
    const test = textIn(item, 'testCmd');
    const check = folder === '.' ? test : `cd '${folder.replaceAll("'", "'\\''")}' && ${test}`;
    const story = storyWithHash(notes, {
      id: textIn(item, 'slug') || textIn(item, 'id') || idFromText(title),
      title,
      body: prompt,
      criteria: test ? [{ text: title || 'Its test command passes', check }] : [],
      paths: textsIn(item, 'ownsFiles').map((file) => path.posix.join(folder, file.replaceAll('\\', '/'))),
      priority: priorityOf(textIn(item, 'priority'), item.lines[0], notes),
      repository: textIn(item, 'repo') || HOME_REPOSITORY,
      lines: item.lines,
      status: statusFromWords(textIn(item, 'status'), WORDS, (field(item, 'status') ?? item).lines[0], notes),
    });
    return { story, mark: (done) => [setField(item, 'status', done ? 'done' : 'todo')] };
  });
}

/** A story runs in a worktree, so only a folder inside the repository can be honoured. */
function folderOf(item: Node, notes: Notes): string {
  const folder = path.posix.normalize(textIn(item, 'workDir') || '.').replace(/(?<=.)\/$/, '');
  if (!/^(\/|\.\.(\/|$)|\w:)/.test(folder)) return folder;
  notes.warn(item.lines[0], `workDir ${folder} is not relative to the repository, so its root is used.`);
  return '.';
}
