import { z } from 'zod';
import { PullRequestReply } from '../common/replies.ts';
import type { RepositoryApi } from '../common/repository-api.ts';
import type { MergeResponse } from '../types.ts';

/** In the order of preference, each with the setting that allows it. None of them pins the base. */
const METHODS = [
  ['merge', 'allow_merge_commit'],
  ['rebase', 'allow_rebase_merge'],
  ['squash', 'allow_squash_merge'],
] as const;

const Settings = z.record(z.string(), z.unknown());
const Pull = PullRequestReply.extend({
  mergeable: z.boolean().nullable(),
  mergeable_state: z.string().optional(),
});

/** A rule of the branch, such as a linear history, can forbid a method that the repository allows. */
const WRONG_METHOD =
  /(merge commits|merges|merge method).* not allowed|not contain merge commits|can't be rebased/i;
const MOVED = /branch was modified|is out of date|merge already in progress/i;

export async function mergeOnGithub(
  { http, repo }: RepositoryApi,
  number: number,
  head: string,
): Promise<MergeResponse> {
  const path = `${repo}/pulls/${number}`;
  // Not every token is shown these settings.
  const settings = await http.get(repo, Settings);
  let reason = 'The repository allows no way of merging.';
  for (const [method] of METHODS.filter(([, setting]) => settings[setting] !== false)) {
    const body = { sha: head, merge_method: method };
    const reply = await http.send({ method: 'PUT', path: `${path}/merge`, body, expected: [405, 409, 422] });
    if (reply.status < 300) return { kind: 'merged', isPinned: false };
    reason = http.reason(reply);
    if (reply.status === 409 || MOVED.test(reason)) return { kind: 'outdated' };
    if (!WRONG_METHOD.test(reason)) break;
  }
  const pull = await http.get(path, Pull);
  if (pull.head.sha !== head) return { kind: 'outdated' };
  if (pull.merged_at) return { kind: 'merged', isPinned: false };
  if (pull.state === 'closed') return { kind: 'refused', reason: 'The pull request is closed.' };
  if (pull.mergeable_state === 'behind') return { kind: 'behind' };
  // It is null until it is worked out, and false for a conflict with a base that has moved.
  return pull.mergeable ? { kind: 'refused', reason } : { kind: 'outdated' };
}
