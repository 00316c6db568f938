import * as z from 'zod';
import type { Finding } from '../../domain/agent-reply.ts';
import { oneLine } from '../../domain/text.ts';
import { digest } from '../../system/files.ts';
import type { Records } from '../git/types.ts';
import { listRecord, withNew } from './json-list.ts';

const entrySchema = z.object({
  id: z.string(),
  summary: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  /** The role and the story or wave that it came from. */
  origin: z.string(),
  /** What closed it. */
  closedBy: z.string().optional(),
});

export type LedgerEntry = z.infer<typeof entrySchema>;
export type Deferral = Omit<Finding, 'severity'>;

/** Deferred work: minor findings, and what agents left as out of scope. */
export const ledger = listRecord('ledger.json', entrySchema);

export async function defer(records: Records, origin: string, deferrals: Deferral[]): Promise<void> {
  if (deferrals.length === 0) return;
  const entries = deferrals.map(({ summary, file, line }) => ({
    id: `L-${digest(findingKey({ summary, file }), 6)}`,
    summary: oneLine(summary, 1000),
    file,
    line,
    origin,
  }));
  await ledger.update(records, `Defer work from ${oneLine(origin)}`, (known) => withNew(known, entries));
}

export async function openEntries(records: Records): Promise<LedgerEntry[]> {
  return (await ledger.read(records)).filter(({ closedBy }) => closedBy === undefined);
}

export async function closeEntries(records: Records, ids: string[], closedBy: string): Promise<void> {
  if (ids.length === 0) return;
  await ledger.update(records, `Close ${oneLine(ids.join(', '))}`, (entries) =>
    entries.map((entry) =>
      ids.includes(entry.id) ? { ...entry, closedBy: entry.closedBy ?? closedBy } : entry,
    ),
  );
}

/** For a story that has been reverted. */
export async function reopenEntries(records: Records, story: { id: string; hash: string }): Promise<void> {
  const isOwn = ({ closedBy }: LedgerEntry): boolean => closedBy === closerOf(story);
  if (!(await ledger.read(records)).some(isOwn)) return;
  await ledger.update(records, `Reopen what ${oneLine(story.id)} closed`, (entries) =>
    entries.map((entry) => (isOwn(entry) ? { ...entry, closedBy: undefined } : entry)),
  );
}

/** Each sweep may use the same story ids again. */
export function closerOf({ id, hash }: { id: string; hash: string }): string {
  return `${id} (${hash.slice(0, 6)})`;
}

/** Equal for findings that say the same of the same file. */
export function findingKey({ file = '', summary }: Deferral): string {
  const words = summary.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
  return `${file} ${words.trim()}`;
}
