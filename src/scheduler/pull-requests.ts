// The run's side of its pull requests: it starts their workflows, wakes them, and lets one merge at a time.
import { ownerName } from '../domain/child-ids.ts';
import type { PullRequestStatus } from '../domain/pull-requests.ts';
import type { PullRequestSettings } from '../domain/settings.ts';
import { HOME_REPOSITORY } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { NO_USAGE } from '../domain/usage.ts';
import type { ChildOutcome } from '../domain/workflow-messages.ts';
import { followBase, holdsMerges } from './amendments.ts';
import { childInput, hasLocalWork, type PullRequestChild } from './children.ts';
import { formPullRequests, updatePullRequest } from './proposals.ts';
import { grant, type PendingRequest, requestsFor } from './requests.ts';
import { isRevising } from './revisions.ts';
import { known, type PullRequestRow, type RunState } from './run-state.ts';
import { childOfStory, reviseGraph } from './stories.ts';

type Waiting = PendingRequest<'pull-request'>;

export function followPullRequests(run: RunState): void {
  const settings = run.policy.pullRequests;
  if (!settings) return;
  if (run.phase === 'stopping') return cancelAll(run);
  for (const row of run.pullRequests)
    if (!row.hasChanged && isBusy(run, row)) updatePullRequest(run, row.number, { hasChanged: true });
  if (run.phase === 'paused') return;

  formPullRequests(run, settings.per);
  for (const row of run.pullRequests)
    if (row.hasChanged && !childrenOf(run).some(({ number }) => number === row.number))
      start(run, row, settings);
  for (const request of requestsFor(run, 'pull-request')) wakeIfDue(run, request);
  if (isAllSettled(run)) for (const request of requestsFor(run, 'pull-request')) wake(run, request, true);
}

export function recordStatus(run: RunState, { number }: PullRequestChild, status: PullRequestStatus): void {
  const before = rowOf(run, number);
  const { state, url, reason, isStuck } = status;
  updatePullRequest(run, number, { state, url, reason, isStuck });
  if (state === before.state) return;
  if (state === 'closed' || before.state === 'closed') reviseGraph(run);
  if (state === 'open' && before.state === 'pending') return;
  // Those that have not been opened may be waiting for this one.
  for (const other of childrenOf(run))
    if (other.number !== number && rowOf(run, other.number).state === 'pending')
      updatePullRequest(run, other.number, { hasChanged: true });
}

/** A base that the run has seen before was either taken or refused, and is not tried again. */
export function followBaseFor(run: RunState, { number }: PullRequestChild, commit: string): void {
  if (run.seenBases[HOME_REPOSITORY] !== commit) followBase(run, HOME_REPOSITORY, commit);
  if (holdsMerges(run)) updatePullRequest(run, number, { hasChanged: true });
}

export function endPullRequest(run: RunState, { number }: PullRequestChild, outcome: ChildOutcome): void {
  if (run.phase === 'stopping' || !('reason' in outcome)) return;
  updatePullRequest(run, number, { reason: oneLine(outcome.reason, 400), isStuck: true, hasChanged: false });
}

function start(run: RunState, row: PullRequestRow, settings: PullRequestSettings): void {
  const starts = row.starts + 1;
  const owner = ownerName('pull-request', String(row.number), starts);
  updatePullRequest(run, row.number, { starts });
  run.children.push({ kind: 'pull-request', owner, number: row.number, usage: NO_USAGE });
  const input = { ...childInput(run, owner), name: row.group, settings, outage: run.policy.outage };
  run.effects.push({ type: 'start', workflow: 'pullRequest', input });
}

function wakeIfDue(run: RunState, request: Waiting): void {
  const child = childOf(run, request);
  const row = rowOf(run, child.number);
  if (request.want.until === 'rest') {
    if (isBusy(run, row) || holdsMerges(run)) return;
    updatePullRequest(run, row.number, { hasChanged: false });
  } else if (!row.hasChanged) {
    // Each merge moves the base, so to prove any but the next would be wasted.
    if (request.want.until === 'change' || childrenOf(run).some(({ hasTurn }) => hasTurn)) return;
    child.hasTurn = true;
  }
  wake(run, request, false);
}

function wake(run: RunState, request: Waiting, isRunOver: boolean): void {
  const { number } = childOf(run, request);
  const { stories, hasChanged } = rowOf(run, number);
  if (isRunOver) updatePullRequest(run, number, { hasChanged: false });
  grant(run, request, { stories, hasChanged, isRunOver });
}

/** Whether a run that is not meant to stay has nothing left but to wait for reviewers. */
function isAllSettled(run: RunState): boolean {
  if (hasLocalWork(run) || run.amendments.length > 0) return false;
  if (run.policy.watch && run.windingDown === undefined) return false;
  const settled = requestsFor(run, 'pull-request').filter(({ want }) => want.isSettled);
  return childrenOf(run).every(({ owner }) => settled.some((request) => request.owner === owner));
}

/** Whether one of its stories is being revised, or done again. */
function isBusy(run: RunState, { stories }: PullRequestRow): boolean {
  return stories.some((id) => {
    const row = run.stories.get(id);
    return row !== undefined && (isRevising(row) || childOfStory(run, id) !== undefined);
  });
}

function cancelAll(run: RunState): void {
  for (const child of childrenOf(run).filter(({ isCancelled }) => !isCancelled)) {
    child.isCancelled = true;
    run.effects.push({ type: 'cancel', owner: child.owner });
  }
}

function childrenOf({ children }: RunState): PullRequestChild[] {
  return children.filter((child) => child.kind === 'pull-request');
}

function childOf(run: RunState, { owner }: Waiting): PullRequestChild {
  return known(
    childrenOf(run).find((child) => child.owner === owner),
    `child ${owner}`,
  );
}

function rowOf({ pullRequests }: RunState, number: number): PullRequestRow {
  return known(pullRequests[number - 1], `pull request ${number}`);
}
