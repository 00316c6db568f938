import { z } from 'zod';
import { pullRequestCalls, toForgePullRequest } from '../common/pull-requests.ts';
import { AccountLogin, PullRequestReply } from '../common/replies.ts';
import { isSameName, type RepositoryApi } from '../common/repository-api.ts';
import type { Forge, ForgePullRequest } from '../types.ts';
import { giteaBranchHead, giteaPages } from './api.ts';
import { giteaCiLog, giteaCiResults } from './ci.ts';
import { mergeOnGitea } from './merge.ts';
import { giteaReviews, replyOnGitea } from './reviews.ts';
import { giteaThreads } from './threads.ts';

const ListedPull = PullRequestReply.extend({
  id: z.number(),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
  head: z.object({
    sha: z.string(),
    /** The branch's name, which `ref` no longer is once the branch is deleted. */
    label: z.string(),
    repo_id: z.number(),
    repo: z.object({ owner: AccountLogin }).nullish(),
  }),
});

export function giteaForge(api: RepositoryApi): Forge {
  return {
    ...giteaThreads(api),
    ...pullRequestCalls(api),
    findPullRequest: (branch) => findPullRequest(api, branch),
    branchHead: (branch) => giteaBranchHead(api, branch),
    ciResults: (commit) => giteaCiResults(api, commit),
    ciLog: (result) => giteaCiLog(api, result),
    reviews: (number) => giteaReviews(api, number),
    reply: (number, to, body) => replyOnGitea(api, number, to, body),
    merge: (number, request) => mergeOnGitea(api, number, request),
  };
}

/** Gitea cannot filter by head. It lists the newest first. */
async function findPullRequest(api: RepositoryApi, branch: string): Promise<ForgePullRequest | undefined> {
  const { forkOwner } = api.location;
  // Anyone's fork can have a branch of the same name.
  const isOurs = ({ head, base }: z.infer<typeof ListedPull>): boolean =>
    head.label === branch &&
    (forkOwner ? isSameName(head.repo?.owner ?? '', forkOwner) : head.repo_id === base.repo_id);
  for await (const page of giteaPages(api.http, `${api.repo}/pulls?state=all`, z.array(ListedPull))) {
    const found = page.find(isOurs);
    if (found) return toForgePullRequest(found);
  }
  return undefined;
}
