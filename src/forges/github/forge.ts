import { z } from 'zod';
import { pullRequestCalls, toForgePullRequest } from '../common/pull-requests.ts';
import { PullRequestReply } from '../common/replies.ts';
import { encodeSegments, type RepositoryApi } from '../common/repository-api.ts';
import { fitBody } from '../text-limits.ts';
import type { Forge } from '../types.ts';
import { githubCiLog, githubCiResults } from './ci.ts';
import { mergeOnGithub } from './merge.ts';
import { githubReviews } from './reviews.ts';
import { githubThreads } from './threads.ts';

const Ref = z.object({ object: z.object({ sha: z.string() }) });
const Repository = z.object({ owner: z.object({ login: z.string() }) });
const ListedPulls = z.array(
  PullRequestReply.extend({ head: z.object({ sha: z.string(), ref: z.string() }) }),
);

export function githubForge(api: RepositoryApi): Forge {
  const { http, repo, location } = api;
  return {
    ...githubThreads(api),
    ...pullRequestCalls(api),
    async findPullRequest(branch) {
      // The settings may have the name of an earlier owner, which a filter does not follow.
      const owner = location.forkOwner ?? (await http.get(repo, Repository)).owner.login;
      const head = encodeURIComponent(`${owner}:${branch}`);
      const pulls = await http.list(`${repo}/pulls?state=all&head=${head}&per_page=100`, ListedPulls);
      const [newest] = pulls.filter((pull) => pull.head.ref === branch).sort((a, b) => b.number - a.number);
      return newest && toForgePullRequest(newest);
    },
    branchHead: async (branch) =>
      (await http.get(`${repo}/git/ref/heads/${encodeSegments(branch)}`, Ref)).object.sha,
    ciResults: (commit) => githubCiResults(api, commit),
    ciLog: (result) => githubCiLog(api, result),
    reviews: (number) => githubReviews(api, number),
    async reply(number, { thread }, body) {
      const path = `${repo}/pulls/${number}/comments/${thread}/replies`;
      await http.send({ method: 'POST', path, body: { body: fitBody(body) } });
    },
    merge: (number, { head }) => mergeOnGithub(api, number, head),
  };
}
