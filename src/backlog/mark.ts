import path from 'node:path';
import type { Backlog } from '../domain/story.ts';
import { decodeText, encodeLike } from './decode.ts';
import { renameRepeats } from './dependencies.ts';
import { formatNamed } from './formats/index.ts';
import { type Edit, type MarkRequest, Notes } from './reader.ts';
import { bareSource } from './source.ts';

/** The files that change when a story is marked done or open. Only its status tokens differ in them. */
export async function markStory(request: MarkRequest): Promise<Map<string, Buffer>> {
  const { backlog, story, done, read } = request;
  const reader = await formatNamed(backlog.format).reader();
  if (reader.markElsewhere) return reader.markElsewhere(request);
  const bytes = reader.close ? undefined : await read(backlog.path);
  if (!bytes) return new Map();

  const text = decodeText(bytes, backlog.path);
  const notes = new Notes();
  const entries = await reader.read(bareSource(backlog.path, text), notes);
  renameRepeats(
    entries.map((entry) => entry.story),
    notes,
  );
  const edits = entries.find((entry) => entry.story.id === story.id)?.mark?.(done) ?? [];
  return new Map(edits.length > 0 ? [[backlog.path, encodeLike(bytes, applyEdits(text, edits))]] : []);
}

/** Closes stories in a tracker that only its own tool may write. Resolves to notices for the user. */
export async function closeOnAccept(request: {
  root: string;
  backlog: Pick<Backlog, 'path' | 'format'>;
  ids: string[];
}): Promise<string[]> {
  const { root, backlog, ids } = request;
  if (ids.length === 0) return [];
  const reader = await formatNamed(backlog.format).reader();
  return reader.close?.(path.resolve(root, backlog.path), ids) ?? [];
}

export function applyEdits(text: string, edits: Edit[]): string {
  let copied = 0;
  let result = '';
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}
