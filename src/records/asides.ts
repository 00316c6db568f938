import type { Reply } from '../domain/reply.ts';
import type { Site } from '../site/site.ts';
import { defer } from './ledger.ts';
import { addNotes } from './notes.ts';

/** Keeps what a reply has besides its verdict: minor findings, deferred work and notes. */
export async function fileAsides(
  { repository, settings }: Site,
  origin: string,
  reply: Reply,
): Promise<void> {
  const minor = reply.findings.filter(({ severity }) => severity === 'minor');
  await defer(repository.records, origin, [...minor, ...reply.deferred.map((summary) => ({ summary }))]);
  await addNotes(repository.records, origin, reply.notes, settings.limits.notesBytes);
}
