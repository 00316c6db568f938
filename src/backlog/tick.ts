import path from 'node:path';
import type { Backlog, TickableBacklog } from '../domain/story.ts';
import { renameRepeats } from './dependencies.ts';
import { editFile } from './edit.ts';
import { formatNamed } from './formats/index.ts';
import { type MarkRequest, Notes } from './reader-types.ts';
import { bareSource } from './open-files.ts';

/** The files that change when a story is ticked, or its tick is cleared. Only its status differs in them. */
export async function tickStory(request: MarkRequest): Promise<Map<string, Buffer>> {
  const { backlog, story, done, read } = request;
  const { reader } = formatNamed(backlog.format);
  if (reader.mark) return reader.mark(request);
  return editFile(backlog.path, reader.close ? undefined : await read(backlog.path), async (text) => {
    const notes = new Notes();
    const entries = await reader.read(bareSource(backlog.path, text), notes);
    const stories = entries.map((entry) => entry.story);
    renameRepeats(stories, notes);
    const entry = entries.find((each) => each.story.id === story.id);
    return entry?.mark && (entry.story.status.state === 'done') !== done ? entry.mark(done) : [];
  });
}

export function tickable(backlog: Backlog): TickableBacklog {
  return { ...backlog, tick: (story, done, read) => tickStory({ backlog, story, done, read }) };
}

/** Closes stories in a tracker that only its own tool may write. Resolves to notices for the user. */
export async function closeOnAccept(request: {
  root: string;
  backlog: Pick<Backlog, 'path' | 'format'>;
  ids: string[];
}): Promise<string[]> {
  const { root, backlog, ids } = request;
  if (ids.length === 0) return [];
  const { reader } = formatNamed(backlog.format);
  return reader.close?.(path.resolve(root, backlog.path), ids) ?? [];
}
