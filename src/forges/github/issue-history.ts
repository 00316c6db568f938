import { z } from 'zod';
import { AccountLogin, EpochTime, type IssueReply } from '../common/replies.ts';
import { isSameName, type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import type { Issue } from '../types.ts';
import { queryGithub } from './api.ts';

const IssueEvent = z.object({
  event: z.string(),
  actor: AccountLogin,
  created_at: EpochTime,
  label: z.object({ name: z.string().nullable() }).nullish(),
});

const LAST_EDIT = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { createdAt lastEditedAt } }
}`;
const LastEdit = z
  .object({
    repository: z.object({ issue: z.object({ createdAt: EpochTime, lastEditedAt: EpochTime.nullable() }) }),
  })
  .transform(({ repository: { issue } }) => issue.lastEditedAt ?? issue.createdAt);

/** Who gave the issue its label, and when its text last changed. */
export async function githubIssueHistory(
  api: RepositoryApi,
  { number, updated_at }: IssueReply,
  label: string,
): Promise<Pick<Issue, 'labelled' | 'changedAt'>> {
  const path = `${api.repo}/issues/${number}/events?per_page=100`;
  const events = (await api.http.findList(path, z.array(IssueEvent))) ?? [];
  const last = events
    .sort((a, b) => a.created_at - b.created_at)
    .findLast(
      ({ event, label: changed }) => /^(un)?labeled$/.test(event) && isSameName(changed?.name ?? '', label),
    );
  if (last?.event !== 'labeled') return { changedAt: updated_at };
  const labelled = { by: last.actor, at: last.created_at };

  // A comment changes `updated_at` too. An edit of the title is an event, but only GraphQL tells of one of the body.
  const [owner, name] = api.location.repository.split('/');
  const editedAt = await unlessRefused(queryGithub(api, LAST_EDIT, { owner, name, number }, LastEdit));
  const renamedAt = events.findLast(({ event }) => event === 'renamed')?.created_at ?? 0;
  return { labelled, changedAt: Math.max(editedAt ?? updated_at, renamedAt) };
}
