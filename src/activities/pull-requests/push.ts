import { pushBranch } from '../../delivery/pull-requests/remote-branches.ts';
import { commitKey, issuesLandedBy, readUnmergedWork } from '../../delivery/pull-requests/unmerged-work.ts';
import { describePullRequest } from '../../delivery/text/describe.ts';
import { paragraphs } from '../../domain/text.ts';
import type { ForgePullRequest, PullRequestText } from '../../forges/types.ts';
import { commitIds, log } from '../../repository/git/log.ts';
import { changePullRequest } from '../../repository/records/pull-requests.ts';
import { trackerOf } from '../../settings/rules/trackers.ts';
import { liveView } from '../forge-calls.ts';
import { type PullRequestContext, pullRequestOnForge } from './context.ts';
import type { ProvenHead } from './prove.ts';

/** Opens the pull request, or brings its text up to date. If a person has pushed or merged meanwhile, nothing happens. */
export async function pushPullRequest(
  context: PullRequestContext,
  { base, head, commit, carried }: ProvenHead,
): Promise<void> {
  const { repo, forge, records, remote, target, record } = context;
  const text = await textOf(context, base, carried);
  const added = commitIds(await log(repo.git.clone.inClone, [commit, `^${base}`, `^${head ?? base}`]));
  // First, so that these commits are never taken for a person's.
  await changePullRequest(records, record, {
    pushed: [...new Set([...record.pushed, ...carried])],
    own: [...new Set([...record.own, ...added])],
  });
  if (isOver(await pullRequestOnForge(context))) return;
  if (!(await pushBranch(repo, { remote, branch: record.id }, { from: head, to: commit, base }))) return;

  // Only one that is open after the push has these commits.
  const pull = await pullRequestOnForge(context);
  if (isOver(pull)) return;
  // On Gitea, the title is what makes it a draft.
  if (pull) await forge.editPullRequest(pull.number, pull.isDraft ? { body: text.body } : text);
  else await forge.openPullRequest({ ...text, branch: record.id, base: target.branch });
  await changePullRequest(records, record, { carried });
}

function isOver(pull: ForgePullRequest | undefined): boolean {
  return pull !== undefined && pull.state !== 'open';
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
