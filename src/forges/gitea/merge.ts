import { z } from 'zod';
import { PullRequestReply } from '../common/replies.ts';
import type { RepositoryApi } from '../common/repository-api.ts';
import type { MergeRequest, MergeResponse } from '../types.ts';
import { giteaBranchHead } from './api.ts';

/** In the order of preference, each with the setting that allows it. */
const METHODS = [
  ['fast-forward-only', 'allow_fast_forward_only_merge'],
  ['merge', 'allow_merge_commits'],
  ['rebase', 'allow_rebase'],
  ['rebase-merge', 'allow_rebase_explicit'],
  ['squash', 'allow_squash_merge'],
] as const;

const Settings = z.record(z.string(), z.unknown());
const Pull = PullRequestReply.extend({ merge_base: z.string() });

export async function mergeOnGitea(
  api: RepositoryApi,
  number: number,
  { head, isAhead }: MergeRequest,
): Promise<MergeResponse> {
  const { http, repo } = api;
  const settings = await http.get(repo, Settings);
  const [method] =
    METHODS.find(([name, setting]) => settings[setting] && (isAhead || name !== 'fast-forward-only')) ?? [];
  if (!method)
    return { kind: 'refused', reason: 'The repository allows no way of merging this pull request.' };
  const isPinned = method === 'fast-forward-only';
  const path = `${repo}/pulls/${number}`;
  const body = { Do: method, head_commit_id: head };
  const reply = await http.send({
    method: 'POST',
    path: `${path}/merge`,
    body,
    expected: [404, 405, 409, 500],
  });
  if (reply.status < 300) return { kind: 'merged', isPinned };

  const pull = await http.get(path, Pull);
  if (pull.merged_at)
    return pull.head.sha === head ? { kind: 'merged', isPinned: false } : { kind: 'outdated' };
  if (pull.state === 'closed') return { kind: 'refused', reason: 'The pull request is closed.' };
  if (reply.status === 404) throw http.failure(reply);
  const reason = http.reason(reply);
  if (reply.status === 500) {
    // That is also the answer to a fast-forward from a base that has moved, and only an admin is told why.
    if (isPinned && (await giteaBranchHead(api, pull.base.ref)) !== pull.merge_base)
      return { kind: 'outdated' };
    throw http.failure(reply);
  }
  if (/behind the base/i.test(reason)) return { kind: 'behind' };
  const isOutdated = reply.status === 409 ? !/rejected/i.test(reason) : /try again later/i.test(reason);
  return isOutdated || pull.head.sha !== head ? { kind: 'outdated' } : { kind: 'refused', reason };
}
