import { forgetBranch } from '../../delivery/pull-requests/remote-branches.ts';
import { forgeProse } from '../../delivery/text/forge-text.ts';
import { withMarker } from '../../delivery/text/markers.ts';
import type { ActionOf, PullRequestStatus } from '../../domain/pull-requests.ts';
import { oneLine } from '../../domain/text.ts';
import type { ForgePullRequest, MergeResponse } from '../../forges/types.ts';
import { copyFilesToClone } from '../../repository/git/copy-objects.ts';
import { changePullRequest, type PullRequestRecord } from '../../repository/records/pull-requests.ts';
import { masked } from '../step.ts';
import { assessPullRequest } from './assess.ts';
import { baseToday, discussionOf, type PullRequestContext } from './context.ts';
import type { ProvenMerge } from './prove.ts';

const MERGED = 'merged';
const LEFT_OPEN = 'left-open';

/** The checks take a while, so CI, the reviews and the base are all looked at again first. */
export async function mergePullRequest(
  context: PullRequestContext,
  action: ActionOf<'merge'>,
  { tree, isAhead }: ProvenMerge,
): Promise<MergeResponse> {
  const { run, ref, forge, records, record } = context;
  const { base, head } = action;
  const { next } = await assessPullRequest(run, ref);
  const isCurrent = next.kind === 'merge' && next.head === head && (await baseToday(context, true)) === base;
  if (!isCurrent || record.number === undefined) return { kind: 'outdated' };

  const merging = await changePullRequest(records, record, { merging: { tree } });
  const response = await forge.merge(record.number, { head, isAhead });
  await changePullRequest(records, merging, {
    merging: response.kind === 'merged' ? { tree, isPinned: response.isPinned } : undefined,
  });
  return response.kind === 'refused'
    ? { ...response, reason: oneLine(masked(response.reason), 300) }
    : response;
}

/** The commit that Tidemill's merge has made, unless its files are those that passed the checks. */
export async function unprovenMerge(
  context: PullRequestContext,
  { mergeCommit }: ForgePullRequest,
): Promise<string | undefined> {
  const { repo, record } = context;
  const base = await baseToday(context, true);
  if (!record.merging || record.merging.isPinned) return undefined;
  const commit = mergeCommit ?? base;
  await copyFilesToClone(repo.git.clone, [commit]);
  return (await repo.git.commits.treeOf(commit)) === record.merging.tree ? undefined : commit;
}

/** `warning` is about a merge whose files were not those that were proven. */
export async function concludePullRequest(
  context: PullRequestContext,
  warning?: string,
): Promise<PullRequestStatus> {
  const { repo, forge, records, record, remote } = context;
  if (warning && !(await discussionOf(context)).answered.has(MERGED))
    await forge.comment(String(record.number), withMarker([MERGED], forgeProse(warning)));
  await closeIfLeftOpen(context);
  const note = warning ?? noteOn(record);
  await forgetBranch(repo, { remote, branch: record.id });
  await changePullRequest(records, record, { state: 'merged', note });
  return { state: 'merged', url: record.url, reason: note };
}

async function closeIfLeftOpen(context: PullRequestContext): Promise<void> {
  const { forge, target, record } = context;
  const { number, merging } = record;
  if (!merging || number === undefined || (await forge.pullRequest(number)).state !== 'open') return;
  const text = `This is in ${target.branch}. The forge was interrupted while it merged, and left the pull request open.`;
  if (!(await discussionOf(context)).answered.has(LEFT_OPEN))
    await forge.comment(String(number), withMarker([LEFT_OPEN], forgeProse(text)));
  await forge.closePullRequest(number);
}

function noteOn({ merging }: PullRequestRecord): string | undefined {
  if (!merging || merging.isPinned) return undefined;
  return 'The forge cannot pin the base, so the merge was checked afterwards: it has the files that were proven.';
}
