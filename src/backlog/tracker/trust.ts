// Which of an issue's texts may reach an agent.
import type { Issue } from '../../forges/types.ts';
import type { IssueRecord } from './issue-records.ts';

export type IssueText = Pick<IssueRecord, 'title' | 'body' | 'labelledAt'>;

export type IssueTrust =
  /** No one who can write has put it into the backlog. */
  | { kind: 'not-ours'; why: string }
  | { kind: 'needs-label' }
  /** `isOutdated` is set if the issue now says something else. */
  | { kind: 'taken'; text: IssueText; isByWriter: boolean; isOutdated: boolean };

/** A forge counts in seconds, and the change that a label is may be dated to the next one. */
const CLOCK_MS = 1000;

export function trustIn(
  { title, body, author, labelled, changedAt }: Issue,
  writers: ReadonlySet<string>,
  pinned: IssueText | undefined,
): IssueTrust {
  if (labelled && !writers.has(labelled.by))
    return { kind: 'not-ours', why: `its label is from ${labelled.by}, who cannot write` };
  const text = { title, body, labelledAt: labelled?.at };
  if (writers.has(author)) return { kind: 'taken', text, isByWriter: true, isOutdated: false };
  if (!labelled)
    return { kind: 'not-ours', why: `${author} cannot write, and the tracker does not say who labelled it` };

  const taken = { kind: 'taken', text, isByWriter: false, isOutdated: false } as const;
  if (pinned?.title === title && pinned.body === body) return taken;
  if (pinned?.labelledAt !== undefined && pinned.labelledAt >= labelled.at)
    return { ...taken, text: pinned, isOutdated: true };
  return changedAt <= labelled.at + CLOCK_MS ? taken : { kind: 'needs-label' };
}
