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
import { IssueReply } from '../common/replies.ts';
import { encodeSegments, isSameName, type RepositoryApi } from '../common/repository-api.ts';
import type { Issue, IssueDraft, Tracker } from '../types.ts';
import { githubIssueHistory } from './issue-history.ts';
import { githubThreads } from './threads.ts';

const GithubIssue = IssueReply.extend({
  url: z.string(),
  parent_issue_url: z.string().nullish(),
  sub_issues_summary: z.object({ total: z.number() }).nullish(),
  issue_dependencies_summary: z.object({ total_blocked_by: z.number() }).nullish(),
});
type GithubIssue = z.infer<typeof GithubIssue>;
const LinkedIssues = z.array(z.object({ url: z.string(), state: z.string() }));

export function githubTracker(api: RepositoryApi, label: string): Tracker {
  const { http, repo } = api;
  const historyOf = cachedByVersion((issue) => githubIssueHistory(api, issue, label));
  const blockersOf = openLinks(api, 'dependencies/blocked_by');
  const childrenOf = openLinks(api, 'sub_issues');
  return {
    ...githubThreads(api),
    async issues() {
      const listed = await http.list(
        `${repo}/issues?state=open&per_page=100${labelFilter(label)}`,
        z.array(GithubIssue),
      );
      const issues: Issue[] = [];
      for (const issue of labelledIssues(listed, label)) {
        issues.push({
          ...issueBasics(issue),
          ...(await historyOf(issue)),
          blockers: await blockersOf(issue, issue.issue_dependencies_summary?.total_blocked_by),
          children: await childrenOf(issue, issue.sub_issues_summary?.total),
          ...(issue.parent_issue_url && { parent: idFrom(issue, issue.parent_issue_url) }),
        });
      }
      return issues;
    },
    stateOf: (id) => issueState(api, id),
    hasLabel: () => hasLabel(api, label),
    create: (draft) => createIssue(api, label, draft),
    close: (id) => closeIssue(api, id, { state_reason: 'completed' }),
    reference: issueReference,
  };
}

/** These are read at each poll, since closing a linked issue leaves this one's version as it is. */
function openLinks(
  { http, repo }: RepositoryApi,
  kind: string,
): (issue: GithubIssue, total: number | undefined) => Promise<string[]> {
  const read = ({ number }: IssueReply): Promise<z.infer<typeof LinkedIssues> | undefined> =>
    http.findList(`${repo}/issues/${number}/${kind}?per_page=100`, LinkedIssues);
  // A server that gives no total may not have such links at all, and a 404 uses up the quota.
  const isOffered = cachedByVersion(async (issue) => (await read(issue)) !== undefined);
  return async (issue, total) => {
    if (total === 0 || (total === undefined && !(await isOffered(issue)))) return [];
    const linked = (await read(issue)) ?? [];
    return linked.filter(({ state }) => state === 'open').map(({ url }) => idFrom(issue, url));
  };
}

/** The id of the issue at this URL of the API. The issue's own URL has the repository's name, should it be renamed. */
function idFrom(issue: GithubIssue, url: string): string {
  const repositoryOf = (link: string): string => link.split('/').slice(-4, -2).join('/');
  const number = url.slice(url.lastIndexOf('/') + 1);
  return isSameName(repositoryOf(url), repositoryOf(issue.url)) ? number : `${repositoryOf(url)}#${number}`;
}

async function hasLabel({ http, repo }: RepositoryApi, label: string): Promise<boolean> {
  return (await http.find(`${repo}/labels/${encodeURIComponent(label)}`, z.object({}))) !== undefined;
}

async function createIssue(api: RepositoryApi, label: string, draft: IssueDraft): Promise<string> {
  const { http, repo, location } = api;
  if (!(await hasLabel(api, label)))
    await http.send({ method: 'POST', path: `${repo}/labels`, body: { name: label, ...NEW_LABEL } });
  const blockers: number[] = [];
  for (const blocker of draft.blockers) {
    const { repository, number } = locateIssue(blocker, location.repository);
    blockers.push((await http.get(`repos/${encodeSegments(repository)}/issues/${number}`, IssueReply)).id);
  }
  const number = await postIssue(api, draft);
  const path = `${repo}/issues/${number}`;
  for (const id of blockers)
    await http.send({
      method: 'POST',
      path: `${path}/dependencies/blocked_by`,
      body: { issue_id: id },
      expected: [404],
    });
  // The label comes last, or a run that watches could start the issue ahead of its blockers.
  await http.send({ method: 'POST', path: `${path}/labels`, body: { labels: [label] } });
  return String(number);
}
