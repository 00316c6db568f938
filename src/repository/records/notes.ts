import * as z from 'zod';
import { oneLine } from '../../domain/text.ts';
import { digest } from '../../system/files.ts';
import type { Records } from '../git/types.ts';
import { listRecord, withNew } from './json-list.ts';

const noteSchema = z.object({ id: z.string(), text: z.string(), origin: z.string() });
export type Note = z.infer<typeof noteSchema>;

/** What agents have learned about the repository, oldest first. */
export const notes = listRecord('notes.json', noteSchema);

/** Beyond `maxBytes`, the oldest notes make room. */
export async function addNotes(
  records: Records,
  origin: string,
  texts: string[],
  maxBytes: number,
): Promise<void> {
  const additions = texts
    .map((text) => oneLine(text, 500))
    .filter((text) => text && Buffer.byteLength(text) <= maxBytes)
    .map((text) => ({ id: `N-${digest(text, 6)}`, text, origin }));
  if (additions.length === 0) return;
  await notes.update(records, `Note what ${oneLine(origin)} learned`, (known) =>
    newestWithin(withNew(known, additions), maxBytes),
  );
}

export async function dropNotes(records: Records, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await notes.update(records, 'Drop notes', (known) => known.filter(({ id }) => !ids.includes(id)));
}

export function newestWithin(all: Note[], maxBytes: number): Note[] {
  let bytes = 0;
  return all
    .toReversed()
    .filter(({ text }) => (bytes += Buffer.byteLength(text)) <= maxBytes)
    .reverse();
}
