import * as z from 'zod';
import type { Records } from '../git/types.ts';
import { listRecord, withNew } from './json-list.ts';

const strings = z.array(z.string());

const schema = z.object({
  /** Its branch on the forge. */
  id: z.string(),
  /** The integration branch. */
  branch: z.string(),
  /** None, once a later pull request has taken the place of this closed one. */
  stories: strings,
  state: z.enum(['pending', 'open', 'merged', 'closed']),
  number: z.number().optional(),
  url: z.string().optional(),
  /** The keys of the integration branch's commits that it has now, and of all that it has ever had. */
  carried: strings,
  pushed: strings,
  /** The ids of the commits that Tidemill has put on its branch. Any other is a person's. */
  own: strings,
  /** The stories that it marks done in the backlog. */
  ticks: strings,
  rounds: z.number(),
  feedback: z.array(
    z.object({
      key: z.string(),
      revision: z.string(),
      /** The head that it had then. */
      head: z.string().optional(),
      /** Set once it has been answered. */
      outcome: z.enum(['made', 'given-up']).optional(),
    }),
  ),
  /** The files that passed the checks, from just before Tidemill asks for the merge. */
  merging: z.object({ tree: z.string(), isPinned: z.boolean().optional() }).optional(),
  /** How it was merged. */
  note: z.string().optional(),
});

export type PullRequestRecord = z.infer<typeof schema>;

const pullRequests = listRecord('pull-requests.json', schema);

/** Oldest first. */
export async function readPullRequests(records: Records, branch: string): Promise<PullRequestRecord[]> {
  return (await pullRequests.read(records)).filter((entry) => entry.branch === branch);
}

export function addPullRequest(records: Records, added: PullRequestRecord): Promise<void> {
  const isReplaced = ({ branch, state, stories }: PullRequestRecord): boolean =>
    branch === added.branch && state === 'closed' && stories.some((id) => added.stories.includes(id));
  return pullRequests.update(records, `Propose ${added.stories.join(', ')}`, (known) =>
    withNew(
      known.map((entry) => (isReplaced(entry) ? { ...entry, stories: [] } : entry)),
      [added],
    ),
  );
}

/** Only its own workflow changes a pull request, so what that has read is still true. */
export async function changePullRequest(
  records: Records,
  record: PullRequestRecord,
  changes: Partial<PullRequestRecord>,
): Promise<PullRequestRecord> {
  const changed = { ...record, ...changes };
  if (JSON.stringify(changed) !== JSON.stringify(record))
    await pullRequests.update(records, `Follow ${record.id}`, (known) =>
      known.map((entry) => (entry.id === record.id ? { ...entry, ...changes } : entry)),
    );
  return changed;
}

/** The newest that holds the story. */
export function pullRequestOf(all: PullRequestRecord[], story: string): PullRequestRecord | undefined {
  return all.findLast(({ stories }) => stories.includes(story));
}

export function owesAnswers({ feedback }: PullRequestRecord): boolean {
  return feedback.some(({ outcome }) => !outcome);
}
