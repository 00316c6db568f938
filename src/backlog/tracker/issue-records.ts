// What the home keeps of each issue: the text that was trusted, and what has become of it.
import path from 'node:path';
import type { FiledStory } from '../../domain/story.ts';
import { safeName } from '../../domain/text.ts';
import { withLock } from '../../system/file-lock.ts';
import { readJson, writeJson } from '../../system/files.ts';

export interface IssueRecord {
  title: string;
  body: string;
  /** The time of the label under which this text was taken. */
  labelledAt?: number;
  /** The hash of the story that this text makes. */
  textHash: string;
  /** The hash under which it has landed, until it is closed or reverted. */
  landed?: string;
  /** The hash for which Tidemill closed it, and that of its text at the time. */
  closed?: { hash: string; textHash: string };
}

type IssueKey = Pick<FiledStory, 'backlog' | 'id'>;
type IssueStory = Pick<FiledStory, 'backlog' | 'id' | 'hash'>;

export function readIssueRecord(home: string, issue: IssueKey): Promise<IssueRecord | undefined> {
  return readJson(fileOf(home, issue));
}

/** Gives the hash that the issue's story goes by, which an edit does not change while it counts as landed. */
export async function pinIssueText(
  home: string,
  issue: IssueKey,
  text: Omit<IssueRecord, 'landed' | 'closed'>,
): Promise<string> {
  return hashOf(await update(home, issue, (known) => ({ ...known, ...text })));
}

/** Does nothing for a story that is no issue. */
export function noteIssueLanded(home: string, story: IssueStory): Promise<void> {
  return amend(home, story, () => ({ landed: story.hash, closed: undefined }));
}

export function noteIssueReverted(home: string, story: IssueKey): Promise<void> {
  return amend(home, story, () => ({ landed: undefined, closed: undefined }));
}

/** From here on, a change of its text makes it new work. */
export function noteIssueClosed(home: string, backlog: string, id: string): Promise<void> {
  return amend(home, { backlog, id }, (record) => ({
    landed: undefined,
    closed: { hash: hashOf(record), textHash: record.textHash },
  }));
}

/** If such an issue is open, a person has reopened it. */
export async function wasIssueClosed(home: string, story: IssueStory): Promise<boolean> {
  return (await readIssueRecord(home, story))?.closed?.hash === story.hash;
}

function hashOf({ landed, closed, textHash }: IssueRecord): string {
  return landed ?? (closed?.textHash === textHash ? closed.hash : textHash);
}

async function amend(
  home: string,
  issue: IssueKey,
  changes: (record: IssueRecord) => Partial<IssueRecord>,
): Promise<void> {
  const found = await readIssueRecord(home, issue);
  if (found) await update(home, issue, (record = found) => ({ ...record, ...changes(record) }));
}

/** Commands and the worker both write. Most readings change nothing, and take no lock. */
async function update(
  home: string,
  issue: IssueKey,
  change: (known: IssueRecord | undefined) => IssueRecord,
): Promise<IssueRecord> {
  const known = await readIssueRecord(home, issue);
  if (known && JSON.stringify(change(known)) === JSON.stringify(known)) return known;
  const file = fileOf(home, issue);
  return withLock(path.join(path.dirname(file), 'lock'), async () => {
    const record = change(await readIssueRecord(home, issue));
    await writeJson(file, record);
    return record;
  });
}

function fileOf(home: string, { backlog, id }: IssueKey): string {
  return path.join(home, 'issues', safeName(backlog), `${safeName(id)}.json`);
}
