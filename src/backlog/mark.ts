import path from 'node:path';
import type { Backlog } from '../domain/story.ts';
import { renameRepeats } from './dependencies.ts';
import { editFile } from './edit.ts';
import { formatNamed } from './formats/index.ts';
import { type MarkRequest, Notes } from './reader.ts';
import { bareSource } from './source.ts';

/** The files that change when a story is marked done or open. Only its status tokens differ in them. */
export async function markStory(request: MarkRequest): Promise<Map<string, Buffer>> {
  const { backlog, story, done, read } = request;
  const reader = await formatNamed(backlog.format).reader();
  if (reader.mark) return reader.mark(request);
  return editFile(backlog.path, reader.close ? undefined : await read(backlog.path), async (text) => {
    const notes = new Notes();
    const entries = await reader.read(bareSource(backlog.path, text), notes);
    renameRepeats(
      entries.map((entry) => entry.story),
      notes,
    );
    const entry = entries.find((each) => each.story.id === story.id);
    return entry?.mark && (entry.story.status.state === 'done') !== done ? entry.mark(done) : [];
  });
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
