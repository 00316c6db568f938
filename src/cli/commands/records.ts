import { closeLedgerEntries, listLedger, listNotes, removeNotes } from '../../client/records.ts';
import { describeFinding } from '../../domain/agent-reply.ts';
import { count } from '../../domain/text.ts';
import { print, printJson } from '../output.ts';
import { columns } from '../views/columns.ts';

export interface LedgerOptions {
  dir: string;
  all?: boolean;
  close?: string[];
  json?: boolean;
}

export interface NotesOptions {
  dir: string;
  drop?: string[];
  clear?: boolean;
  json?: boolean;
}

export async function ledgerCommand({ dir, all = false, close, json }: LedgerOptions): Promise<void> {
  if (close) {
    await closeLedgerEntries(dir, close);
    return print(`Closed ${close.join(', ')}.`);
  }
  const entries = await listLedger(dir, { all });
  const rows = entries.map((entry) => [
    entry.id,
    entry.origin,
    entry.closedBy === undefined ? '' : `closed by ${entry.closedBy}`,
    describeFinding(entry),
  ]);
  if (json) printJson({ version: 1, entries });
  else print(columns(rows).join('\n') || 'Nothing is open in the ledger.');
}

export async function notesCommand({ dir, drop, clear, json }: NotesOptions): Promise<void> {
  if (drop ?? clear) return print(`Dropped ${count(await removeNotes(dir, drop ?? 'all'), 'note')}.`);
  const notes = await listNotes(dir);
  if (json) printJson({ version: 1, notes });
  else print(columns(notes.map(({ id, origin, text }) => [id, origin, text])).join('\n') || 'No notes yet.');
}
