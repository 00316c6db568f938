import { fitBody, fitTitle } from '../text-limits.ts';
import type { Forge, ForgePullRequest } from '../types.ts';
import { PullRequestReply } from './replies.ts';
import type { RepositoryApi } from './repository-api.ts';

export function pullRequestCalls({
  http,
  repo,
  location: { forkOwner },
}: RepositoryApi): Pick<Forge, 'pullRequest' | 'openPullRequest' | 'editPullRequest' | 'closePullRequest'> {
  return {
    pullRequest: async (number) =>
      toForgePullRequest(await http.get(`${repo}/pulls/${number}`, PullRequestReply)),
    async openPullRequest({ title, body, branch, base }) {
      const head = forkOwner ? `${forkOwner}:${branch}` : branch;
      const draft = { title: fitTitle(title), body: fitBody(body), head, base };
      const reply = await http.send({ method: 'POST', path: `${repo}/pulls`, body: draft });
      return toForgePullRequest(http.parse(reply, PullRequestReply));
    },
    async editPullRequest(number, { title, body }) {
      const changes = { title: title && fitTitle(title), body: fitBody(body) };
      await http.send({ method: 'PATCH', path: `${repo}/pulls/${number}`, body: changes });
    },
    async closePullRequest(number) {
      await http.send({ method: 'PATCH', path: `${repo}/pulls/${number}`, body: { state: 'closed' } });
    },
  };
}

export function toForgePullRequest(pull: PullRequestReply): ForgePullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state,
    head: pull.head.sha,
    base: pull.base.ref,
    isDraft: pull.draft ?? false,
    // Before the merge, GitHub gives the commit of a trial merge here.
    ...(pull.merged_at && pull.merge_commit_sha && { mergeCommit: pull.merge_commit_sha }),
  };
}
