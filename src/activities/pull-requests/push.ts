import { pushBranch } from '../../delivery/pull-requests/remote-branches.ts';
import { commitKey, issuesLandedBy, readUnmergedWork } from '../../delivery/pull-requests/unmerged-work.ts';
import { describePullRequest } from '../../delivery/text/describe.ts';
import { paragraphs } from '../../domain/text.ts';
import type { PullRequestText } from '../../forges/types.ts';
import { changePullRequest } from '../../repository/records/pull-requests.ts';
import { trackerOf } from '../../settings/rules/trackers.ts';
import { liveView } from '../forge-calls.ts';
import type { PullRequestContext } from './context.ts';
import type { ProvenHead } from './prove.ts';

/** Opens the pull request, or brings its text up to date. If a person has pushed meanwhile, nothing happens. */
export async function pushPullRequest(
  context: PullRequestContext,
  { base, head, commit, carried }: ProvenHead,
): Promise<void> {
  const { repo, forge, records, remote, target, record } = context;
  const text = await textOf(context, base, carried);
  // First, so that these commits are never taken for a person's.
  await changePullRequest(records, record, { pushed: [...new Set([...record.pushed, ...carried])] });
  if (!(await pushBranch(repo, { remote, branch: record.id }, { from: head, to: commit, base }))) return;

  const known = record.number ?? (await forge.findPullRequest(record.id))?.number;
  if (known === undefined) await forge.openPullRequest({ ...text, branch: record.id, base: target.branch });
  else await forge.editPullRequest(known, text);
  await changePullRequest(records, record, { carried });
}

async function textOf(
  { run, repo, records, all }: PullRequestContext,
  base: string,
  carried: string[],
): Promise<PullRequestText> {
  const { commits } = await readUnmergedWork(repo, base, all);
  const branchCommits = commits.filter((commit) => carried.includes(commitKey(commit)));
  const { title, body } = await describePullRequest({ repo, branchCommits }, records, await liveView(run));
  const tracker = trackerOf(run.rules, run.project.home);
  const closing = issuesLandedBy(branchCommits, run.rules.backlog).map(
    (id) => `Closes ${tracker?.reference(id) ?? id}`,
  );
  return { title, body: paragraphs(closing, [body]) };
}
