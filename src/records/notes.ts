import { z } from 'zod';
import { oneLine } from '../domain/text.ts';
import type { Records } from '../git/repository.ts';
import { digest } from '../home/files.ts';
import { listRecord, withNew } from './json-record.ts';

/** What agents have learned about the repository, oldest first. */
export const notes = listRecord(
  'notes.json',
  z.object({ id: z.string(), text: z.string(), origin: z.string() }),
);

/** Beyond `maxBytes`, the oldest notes make room. */
export async function addNotes(
  records: Records,
  origin: string,
  texts: string[],
  maxBytes: number,
): Promise<void> {
  const lines = texts.map((text) => oneLine(text, 500)).filter(Boolean);
  if (lines.length === 0 || maxBytes === 0) return;
  const additions = lines.map((text) => ({ id: `N-${digest(text, 6)}`, text, origin }));
  await notes.update(records, `Note what ${oneLine(origin)} learned`, (known) => {
    let bytes = 0;
    const newestFirst = withNew(known, additions).reverse();
    return newestFirst.filter(({ text }) => (bytes += Buffer.byteLength(text)) <= maxBytes).reverse();
  });
}
