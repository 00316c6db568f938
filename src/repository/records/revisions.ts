import * as z from 'zod';
import type { Revision } from '../../domain/story.ts';
import type { StoryKey } from '../git/commit-message.ts';
import type { Records } from '../git/types.ts';
import { listRecord, withNew } from './json-list.ts';

export interface RequestedRevision extends Revision {
  story: StoryKey;
}

/** What people have asked to have changed. One is still to be made until a commit's trailer names it. */
const revisions = listRecord(
  'revisions.json',
  z.object({
    branch: z.string(),
    id: z.string(),
    text: z.string(),
    story: z.object({ id: z.string(), backlog: z.string(), hash: z.string() }),
    givenUp: z.boolean().optional(),
  }),
);

/** Oldest first. */
export async function readRevisions(records: Records, branch: string): Promise<RequestedRevision[]> {
  const entries = (await revisions.read(records)).filter(
    (entry) => entry.branch === branch && !entry.givenUp,
  );
  return entries.map(({ id, text, story }) => ({ id, text, story }));
}

/** The person's words by the id of each revision, also of one that was given up. */
export async function readRevisionWords(records: Records): Promise<Map<string, string>> {
  return new Map((await revisions.read(records)).map(({ id, text }) => [id, text]));
}

export function addRevision(
  records: Records,
  branch: string,
  { id, backlog, hash }: StoryKey,
  revision: Revision,
): Promise<void> {
  const entry = { branch, ...revision, story: { id, backlog, hash } };
  return revisions.update(records, `Ask for a revision of ${id}`, (known) =>
    withNew(
      known.filter((old) => old.id !== entry.id || !old.givenUp),
      [entry],
    ),
  );
}

export function dropRevisions(records: Records, ids: string[]): Promise<void> {
  return revisions.update(records, 'Give up revisions', (known) =>
    known.map((entry) => (ids.includes(entry.id) ? { ...entry, givenUp: true } : entry)),
  );
}

/** By story: the words of the last revision that was asked for, whatever became of it. */
export async function readLastRequests(records: Records, branch: string): Promise<Map<string, string>> {
  const entries = (await revisions.read(records)).filter((entry) => entry.branch === branch);
  return new Map(entries.map(({ story, text }) => [story.id, text]));
}
