import type { Reply } from '../../domain/agent-reply.ts';
import type { Records } from '../git/types.ts';
import { defer } from './ledger.ts';
import { addNotes } from './notes.ts';

/** Keeps what a reply has besides its verdict: minor findings, deferred work and notes. */
export async function recordFromReply(
  records: Records,
  origin: string,
  reply: Reply,
  notesBytes: number,
): Promise<void> {
  const minor = reply.findings.filter(({ severity }) => severity === 'minor');
  await defer(records, origin, [...minor, ...reply.deferred.map((summary) => ({ summary }))]);
  await addNotes(records, origin, reply.notes, notesBytes);
}
