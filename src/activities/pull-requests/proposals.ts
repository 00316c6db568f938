// Putting pull requests on record, and finding those that earlier runs have left.
import {
  commitKey,
  commitsOf,
  hasVersionOf,
  issuesLandedBy,
  readUnmergedWork,
  storyIdsIn,
} from '../../delivery/pull-requests/unmerged-work.ts';
import { safeName } from '../../domain/text.ts';
import type { BranchCommit } from '../../repository/git/replay.ts';
import {
  addPullRequest,
  changePullRequest,
  pullRequestOf,
  type PullRequestRecord,
  readPullRequests,
} from '../../repository/records/pull-requests.ts';
import type { Proposals } from '../../scheduler/proposals.ts';
import { digest } from '../../system/files.ts';
import { RunFiles } from '../run-files.ts';
import type { ForgeContext } from './context.ts';

/** It asks no forge, so one that is down does not keep a run from starting. */
export async function findProposals(run: RunFiles): Promise<Proposals> {
  const repo = await run.repository();
  const all = await readPullRequests(repo.git.records, repo.branch);
  const work = await readUnmergedWork(repo, repo.baseCommit, all);
  const followed = all.filter(({ state, stories }) =>
    state === 'closed' ? commitsOf(work, stories).length > 0 : state !== 'merged',
  );
  const { backlog } = run.rules;
  const withdrawn = issuesLandedBy(work.commits, backlog).filter(
    (id) => !backlog.stories.some((story) => story.id === id),
  );
  return {
    pullRequests: followed.map(({ stories, state, url }) => ({ stories, state, url })),
    unproposed: storyIdsIn(work.commits).filter(
      (id) => !pullRequestOf(followed, id) && !withdrawn.includes(id),
    ),
  };
}

/** The record that these stories belong to now. Undefined if there is none, and they have nothing to propose. */
export async function recordFor(
  { repo, records, all }: ForgeContext,
  stories: string[],
  commits: BranchCommit[],
): Promise<PullRequestRecord | undefined> {
  const ids = storyIdsIn(commits);
  const known = all.findLast(
    (each) => each.state !== 'merged' && each.stories.some((id) => stories.includes(id)),
  );
  if (known && known.state !== 'closed')
    return changePullRequest(records, known, { stories: [...new Set([...known.stories, ...ids])] });
  // Only a person's revision brings back what a person has closed.
  if (commits.every((commit) => known && hasVersionOf(known.pushed, commit))) return known;

  const what = commits.map((commit) => commitKey(commit).split('-')[0]).join();
  const name = `${repo.branch}-${safeName(ids[0] ?? '')}-${digest(what, 6)}`;
  const namesakes = all.filter(({ id }) => id.startsWith(name)).length;
  const record: PullRequestRecord = {
    id: namesakes > 0 ? `${name}-${namesakes + 1}` : name,
    branch: repo.branch,
    stories: ids,
    state: 'pending',
    carried: [],
    pushed: [],
    own: [],
    ticks: [],
    rounds: 0,
    feedback: [],
  };
  await addPullRequest(records, record);
  return record;
}
