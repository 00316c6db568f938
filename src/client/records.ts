// What lasts across runs in refs/tidemill/records: the ledger of deferred work, and the agents' notes.
import { Refusal } from '../domain/refusal.ts';
import { oneLine } from '../domain/text.ts';
import { FIX_BACKLOG } from '../repository/records/generated-backlogs.ts';
import { closeEntries, ledger, type LedgerEntry, openEntries } from '../repository/records/ledger.ts';
import { dropNotes, type Note, notes } from '../repository/records/notes.ts';
import { recordsOf } from '../repository/records/open.ts';
import { pendingStories } from '../repository/records/pending-stories.ts';
import { refuseInsideJob } from './inside-job.ts';
import { findProject, type Where } from './runs/find-project.ts';

export async function listLedger(where: Where, { all }: { all: boolean }): Promise<LedgerEntry[]> {
  const records = await recordsOf(await findProject(where));
  return all ? ledger.read(records) : openEntries(records);
}

export async function closeLedgerEntries(where: Where, ids: string[]): Promise<void> {
  refuseInsideJob('ledger --close');
  const records = await recordsOf(await findProject(where));
  refuseUnknown(ids, await ledger.read(records), 'The ledger has no entry', 'ledger');
  await closeEntries(records, ids, 'a person');
}

/** Whether a sweep has anything to do: an open entry, or a fix that a review asked for. */
export async function hasDeferredWork(where: Where): Promise<boolean> {
  const project = await findProject(where);
  const records = await recordsOf(project);
  const [entries, pending] = await Promise.all([
    openEntries(records),
    pendingStories(records, project.branch),
  ]);
  return entries.length > 0 || pending.some(({ backlog }) => backlog === FIX_BACKLOG);
}

export async function listNotes(where: Where): Promise<Note[]> {
  return notes.read(await recordsOf(await findProject(where)));
}

/** Gives how many were dropped. */
export async function removeNotes(where: Where, which: string[] | 'all'): Promise<number> {
  refuseInsideJob(`notes --${which === 'all' ? 'clear' : 'drop'}`);
  const records = await recordsOf(await findProject(where));
  const kept = await notes.read(records);
  const ids = which === 'all' ? kept.map(({ id }) => id) : which;
  refuseUnknown(ids, kept, 'There is no note', 'notes');
  await dropNotes(records, ids);
  return new Set(ids).size;
}

function refuseUnknown(ids: string[], items: { id: string }[], cause: string, command: string): void {
  const unknown = ids.filter((id) => !items.some((item) => item.id === id));
  if (unknown.length === 0) return;
  throw new Refusal({
    cause: `${cause} ${oneLine(unknown.join(', '))}.`,
    remedy: `\`tidemill ${command}\` lists the ids.`,
  });
}
