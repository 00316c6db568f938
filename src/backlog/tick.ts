import path from 'node:path';
import QuickLRU from 'quick-lru';
import { Refusal } from '../domain/refusal.ts';
import { type Backlog, isOtherWork, isTracked, type Story, type TickableBacklog } from '../domain/story.ts';
import { type TextEdit, withEdits } from '../domain/text.ts';
import { digest } from '../system/files.ts';
import { decodeText, encodeLike } from '../system/text-file.ts';
import { renameRepeats } from './dependencies.ts';
import { formatNamed } from './formats/index.ts';
import { type BacklogEntry, type MarkRequest, Notes, type Reader, type Source } from './reader-types.ts';
import { bareSource } from './open-files.ts';

/** A text as it was parsed, and the ticks since. */
interface Parsed {
  text: string;
  locate: (story: Story) => BacklogEntry | undefined;
  ticks: { entry: BacklogEntry; edits: TextEdit[] }[];
}

/** By the digest of the text that the ticks make. A run ticks a long backlog thousands of times, and parses it once. */
const parsedTexts = new QuickLRU<string, Parsed>({ maxSize: 64 });

/**
 * The files that change when a story is ticked, or its tick is cleared. Only its status differs in them.
 * The story may have been read from another version of the backlog, so one that lacks it or cannot be read stays as it is.
 */
export async function tickStory(request: MarkRequest): Promise<Map<string, Buffer>> {
  try {
    return await changedFiles(request);
  } catch (error) {
    if (error instanceof Refusal) return new Map();
    throw error;
  }
}

async function changedFiles(request: MarkRequest): Promise<Map<string, Buffer>> {
  const { backlog, story, done, read } = request;
  if (isTracked(backlog)) return new Map();
  const { reader } = formatNamed(backlog.format);
  if (reader.mark) return reader.mark(request);
  const bytes = reader.close ? undefined : await read(backlog.path);
  if (!bytes) return new Map();

  const text = decodeText(bytes, backlog.path);
  const keyOf = (content: string): string => `${backlog.format} ${digest(content, 32)}`;
  const parsed =
    (done && parsedTexts.get(keyOf(text))) || (await parse(reader, bareSource(backlog.path, text)));
  const entry = parsed.locate(story);
  if (done) parsedTexts.set(keyOf(text), parsed);
  const isDone = entry?.story.status.state === 'done' || parsed.ticks.some((tick) => tick.entry === entry);
  if (!entry?.mark || isDone === done) return new Map();
  if (done && !reader.hasTextElsewhere && isOtherWork(entry.story, story)) return new Map();

  const ticked = new Set(parsed.ticks.map((tick) => tick.entry.story.id));
  const ticks = [...parsed.ticks, { entry, edits: entry.mark(done, ticked) }];
  const marked = withEdits(
    parsed.text,
    ticks.flatMap(({ edits }) => edits),
  );
  if (done) parsedTexts.set(keyOf(marked), { ...parsed, ticks });
  return new Map(marked === text ? [] : [[backlog.path, encodeLike(bytes, marked)]]);
}

async function parse(reader: Reader, source: Source): Promise<Parsed> {
  if (reader.locate) return { text: source.text, locate: reader.locate(source), ticks: [] };
  const notes = new Notes();
  const entries = await reader.read(source, notes);
  renameRepeats(
    entries.map(({ story }) => story),
    notes,
  );
  const byId = new Map(entries.map((entry) => [entry.story.id, entry]));
  return { text: source.text, locate: ({ id }) => byId.get(id), ticks: [] };
}

export function tickable(backlog: Backlog, inCommits: boolean): TickableBacklog {
  return { ...backlog, inCommits, tick: (story, done, read) => tickStory({ backlog, story, done, read }) };
}

/** Closes stories in a tracker that only its own tool may write. Resolves to notices for the user. */
export async function closeOnAccept(request: {
  root: string;
  backlog: Pick<Backlog, 'path' | 'format'>;
  ids: string[];
}): Promise<string[]> {
  const { root, backlog, ids } = request;
  if (ids.length === 0 || isTracked(backlog)) return [];
  const { reader } = formatNamed(backlog.format);
  return reader.close?.(path.resolve(root, backlog.path), ids) ?? [];
}
