// What lasts across runs in refs/tidemill/records: the ledger of deferred work, and the agents' notes.
import { Refusal } from '../../domain/refusal.ts';
import { count, oneLine } from '../../domain/text.ts';
import { closeEntries, describeFinding, ledger as ledgerRecord } from '../../records/ledger.ts';
import { dropNotes, notes as notesRecord } from '../../records/notes.ts';
import { recordsOf } from '../../records/open.ts';
import { findProject } from '../../rules/project.ts';
import { refuseInsideJob } from '../inside-job.ts';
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

export async function ledger({ dir, all, close, json }: LedgerOptions): Promise<number> {
  if (close) refuseInsideJob('ledger --close');
  const records = await recordsOf(await findProject(dir));
  const entries = await ledgerRecord.read(records);
  if (close) {
    refuseUnknown(close, entries, 'The ledger has no entry', 'ledger');
    await closeEntries(records, close, 'a person');
    print(`Closed ${close.join(', ')}.`);
    return 0;
  }
  const shown = entries.filter(({ closedBy }) => all === true || closedBy === undefined);
  const rows = shown.map((entry) => [
    entry.id,
    entry.origin,
    entry.closedBy === undefined ? '' : `closed by ${entry.closedBy}`,
    describeFinding(entry),
  ]);
  if (json) printJson({ version: 1, entries: shown });
  else print(columns(rows).join('\n') || 'Nothing is open in the ledger.');
  return 0;
}

export async function notes({ dir, drop, clear, json }: NotesOptions): Promise<number> {
  if (drop ?? clear) refuseInsideJob(`notes --${drop ? 'drop' : 'clear'}`);
  const records = await recordsOf(await findProject(dir));
  const kept = await notesRecord.read(records);
  const going = clear ? kept.map(({ id }) => id) : drop;
  if (going) {
    refuseUnknown(going, kept, 'There is no note', 'notes');
    await dropNotes(records, going);
    print(`Dropped ${count(new Set(going).size, 'note')}.`);
  } else if (json) printJson({ version: 1, notes: kept });
  else print(columns(kept.map(({ id, origin, text }) => [id, origin, text])).join('\n') || 'No notes yet.');
  return 0;
}

function refuseUnknown(ids: string[], items: { id: string }[], cause: string, command: string): void {
  const unknown = ids.filter((id) => !items.some((item) => item.id === id));
  if (unknown.length === 0) return;
  throw new Refusal({
    cause: `${cause} ${oneLine(unknown.join(', '))}.`,
    remedy: `\`tidemill ${command}\` lists the ids.`,
  });
}
