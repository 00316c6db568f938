import { z } from 'zod';
import {
  cachedByVersion,
  closeIssue,
  issueBasics,
  issueReference,
  issueState,
  labelFilter,
  labelledIssues,
  locateIssue,
  NEW_LABEL,
  postIssue,
} from '../common/issues.ts';
import { AccountLogin, EpochTime, IssueReply, OptionalText } from '../common/replies.ts';
import { isSameName, type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import type { Issue, IssueDraft, Tracker } from '../types.ts';
import { giteaList } from './api.ts';
import { giteaThreads } from './threads.ts';

const Label = z.object({ id: z.number(), name: z.string() });
const GiteaIssue = IssueReply.extend({ repository: z.object({ id: z.number() }) });
const Blocker = z.object({
  id: z.number(),
  number: z.number(),
  state: z.string(),
  repository: z.object({ id: z.number(), full_name: z.string() }).nullish(),
});
const TimelineEvent = z.object({
  id: z.number(),
  type: z.string(),
  user: AccountLogin,
  body: OptionalText,
  created_at: EpochTime,
  label: Label.nullish(),
});

export function giteaTracker(api: RepositoryApi, label: string): Tracker {
  const { http, repo } = api;
  const historyOf = cachedByVersion(({ number }) => readHistory(api, number, label));
  return {
    ...giteaThreads(api),
    async issues() {
      const listed = await giteaList(
        http,
        `${repo}/issues?state=open&type=issues${labelFilter(label)}`,
        GiteaIssue,
      );
      const issues: Issue[] = [];
      for (const issue of labelledIssues(listed, label)) {
        const { labelled, hasHadBlockers } = await historyOf(issue);
        issues.push({
          ...issueBasics(issue),
          ...(labelled && { labelled }),
          // The API shows an edit of the body nowhere else.
          changedAt: issue.updated_at,
          // Closing a blocker leaves this issue's version as it is.
          blockers: hasHadBlockers ? await openBlockers(api, issue) : [],
          children: [],
        });
      }
      return issues;
    },
    stateOf: (id) => issueState(api, id),
    hasLabel: async () => (await findLabel(api, label)) !== undefined,
    create: (draft) => createIssue(api, label, draft),
    close: (id) => closeIssue(api, id),
    reference: issueReference,
  };
}

async function readHistory(
  { http, repo }: RepositoryApi,
  number: number,
  label: string,
): Promise<{ labelled: Issue['labelled']; hasHadBlockers: boolean }> {
  const events = await giteaList(http, `${repo}/issues/${number}/timeline`, TimelineEvent);
  const last = events
    .sort((a, b) => a.id - b.id)
    .findLast((event) => event.type === 'label' && isSameName(event.label?.name ?? '', label));
  return {
    // The body is 1 if the label was added, and empty if it was removed.
    labelled: last?.body === '1' ? { by: last.user, at: last.created_at } : undefined,
    hasHadBlockers: events.some(({ type }) => type === 'add_dependency'),
  };
}

async function openBlockers(
  { http, repo }: RepositoryApi,
  issue: z.infer<typeof GiteaIssue>,
): Promise<string[]> {
  const path = `${repo}/issues/${issue.number}/dependencies`;
  // A repository can turn dependencies off.
  if (!(await http.find(`${path}?limit=1`, z.unknown()))) return [];
  return (await giteaList(http, path, Blocker))
    .filter(({ state }) => state !== 'closed')
    .map(({ number, repository }) =>
      repository?.id === issue.repository.id
        ? String(number)
        : `${repository?.full_name ?? 'hidden'}#${number}`,
    );
}

async function createIssue(api: RepositoryApi, label: string, draft: IssueDraft): Promise<string> {
  const { http, repo, location } = api;
  const labels = [await labelId(api, label)];
  const number = await postIssue(api, draft);
  for (const blocker of draft.blockers) {
    const { repository, number: index } = locateIssue(blocker, location.repository);
    const [owner, name] = repository.split('/');
    const path = `${repo}/issues/${number}/dependencies`;
    await http.send({ method: 'POST', path, body: { owner, repo: name, index }, expected: [404] });
  }
  // The label comes last, or a run that watches could start the issue ahead of its blockers.
  await http.send({ method: 'POST', path: `${repo}/issues/${number}/labels`, body: { labels } });
  return String(number);
}

async function findLabel({ http, repo, location }: RepositoryApi, name: string): Promise<number | undefined> {
  const named = (labels: z.infer<typeof Label>[] = []): number | undefined =>
    labels.find((label) => isSameName(label.name, name))?.id;
  const [owner = ''] = location.repository.split('/');
  return (
    named(await giteaList(http, `${repo}/labels`, Label)) ??
    named(await unlessRefused(giteaList(http, `orgs/${owner}/labels`, Label)))
  );
}

async function labelId(api: RepositoryApi, name: string): Promise<number> {
  const { http, repo } = api;
  const id = await findLabel(api, name);
  if (id !== undefined) return id;
  const reply = await http.send({ method: 'POST', path: `${repo}/labels`, body: { name, ...NEW_LABEL } });
  return http.parse(reply, Label).id;
}
