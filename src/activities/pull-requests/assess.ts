// Works out what a pull request needs next, from the forge, the integration branch and the records.
import { mergedWith } from '../../delivery/pull-requests/build-head.ts';
import { remoteHead } from '../../delivery/pull-requests/remote-branches.ts';
import { owedTicks } from '../../delivery/pull-requests/ticks.ts';
import {
  commitKey,
  commitsOf,
  issuesLandedBy,
  landingsIn,
  readUnmergedWork,
  storyIdsIn,
  type UnmergedWork,
} from '../../delivery/pull-requests/unmerged-work.ts';
import { withDependencies } from '../../delivery/story-dependencies.ts';
import type {
  ActionOf,
  Assessment,
  PullRequestAction,
  PullRequestStatus,
} from '../../domain/pull-requests.ts';
import { inline, oneLine } from '../../domain/text.ts';
import type { ForgePullRequest } from '../../forges/types.ts';
import type { BranchCommit } from '../../repository/git/replay.ts';
import {
  changePullRequest,
  owesAnswers,
  pullRequestOf,
  type PullRequestRecord,
} from '../../repository/records/pull-requests.ts';
import { storyKey } from '../../repository/records/story-key.ts';
import { trackerOf } from '../../settings/rules/trackers.ts';
import { digest } from '../../system/files.ts';
import { tryAgain } from '../forge-calls.ts';
import { RunFiles } from '../run-files.ts';
import { masked } from '../step.ts';
import {
  baseToday,
  openForgeContext,
  type PullRequestContext,
  pullRequestOnForge,
  type PullRequestRef,
} from './context.ts';
import { revisionsToResume } from './feedback.ts';
import { judgeHead } from './judge-head.ts';
import { unprovenMerge } from './merge.ts';
import { recordFor } from './proposals.ts';

/** An action, and what people are told meanwhile. */
export interface NextStep {
  next: PullRequestAction;
  reason?: string;
  isStuck?: boolean;
}

export interface Standing extends PullRequestContext {
  base: string;
  work: UnmergedWork;
  /** The commits of the integration branch that it is to have. */
  commits: BranchCommit[];
}

const NOTHING = 'The base has its work already';

export async function assessPullRequest(run: RunFiles, ref: PullRequestRef): Promise<Assessment> {
  const context = await openForgeContext(run);
  const { repo, records, all } = context;
  const base = await baseToday(context);
  const work = await readUnmergedWork(repo, base, all);
  const commits = commitsOf(work, ref.stories);
  const known = await recordFor(context, ref.stories, commits);
  if (!known) {
    const last = all.findLast(({ stories }) => stories.some((id) => ref.stories.includes(id)));
    const status = last
      ? statusOf(last, { reason: last.note })
      : { state: 'pending' as const, reason: NOTHING };
    return { id: ref.id, status, rounds: 0, next: { kind: 'end' } };
  }

  const pull = await pullRequestOnForge({ ...context, record: known });
  // It goes on record as merged once that has been concluded.
  const state = pull?.state === 'merged' ? 'open' : (pull?.state ?? 'pending');
  const record = await changePullRequest(records, known, { state, number: pull?.number, url: pull?.url });
  const { next, ...status } = await decide({ ...context, ref, record, base, work, commits }, pull);
  return { id: record.id, status: statusOf(record, status), rounds: record.rounds, next };
}

/** Returns once the pull request no longer stands as it was seen. */
export async function awaitPullRequestChange(
  run: RunFiles,
  ref: PullRequestRef,
  seen: Assessment,
): Promise<void> {
  if (JSON.stringify(await assessPullRequest(run, ref)) === JSON.stringify(seen))
    throw tryAgain('Nothing has changed', run.rules.settings.pullRequests?.poll);
}

export function waitFor(reason: string, isStuck?: boolean): NextStep {
  return { next: { kind: 'wait' }, reason, isStuck };
}

async function decide(standing: Standing, pull: ForgePullRequest | undefined): Promise<NextStep> {
  const { repo, record, remote, target, base, commits } = standing;
  if (pull?.state === 'merged') {
    if (owesAnswers(record)) return { next: { kind: 'answer' } };
    return { next: { kind: 'conclude', unproven: await unprovenMerge(standing, pull) } };
  }
  if (pull?.state === 'closed') return waitFor('Reopen it, or revise its story to get another');
  if (pull && pull.base !== target.branch)
    return waitFor(`It was proven for ${target.branch}, and is now for ${pull.base}. Change that back`, true);
  const missing = awaitStories(standing, pull !== undefined);
  if (missing) return missing;
  const revisions = await revisionsToResume(standing);
  if (revisions.length > 0)
    return { next: { kind: 'resume', revisions: revisions.map(({ id }) => id) }, reason: 'Being revised' };

  const head = await remoteHead(repo, { remote, branch: record.id }, pull?.head);
  const keys = commits.map(commitKey);
  const rebuild =
    !pull ||
    !head ||
    record.carried.some((key) => !keys.includes(key)) ||
    !(await mergedWith(repo.git, base, head));
  const push: ActionOf<'push'> = { kind: 'push', base, head, commits: digest(keys.join()), rebuild };
  if (!pull) return (await awaitDependencies(standing)) ?? (await withdrawal(standing)) ?? { next: push };
  if (rebuild || keys.some((key) => !record.carried.includes(key))) return { next: push };
  // The forge hears of a push a moment after git does.
  if (head !== pull.head) return { next: { kind: 'await-ci', head }, reason: 'Waits for CI' };

  const step = await judgeHead(standing, pull);
  if (step.next.kind !== 'merge' && step.next.kind !== 'revise') return step;
  const isToTick = step.next.kind === 'merge' && isLastChanceToTick(standing);
  return (await withdrawal(standing)) ?? (isToTick ? { next: { ...push, rebuild: true } } : step);
}

/** A story that has left the branch is to be done again. One that was reverted is dropped by the next push. */
function awaitStories({ repo, record, work, commits }: Standing, isOpen: boolean): NextStep | undefined {
  const lost = record.stories.filter((id) => !storyIdsIn(commits).includes(id));
  const isReverted = (id: string): boolean => work.landed.some((story) => story.id === id && story.reverted);
  const areReverted = lost.every(isReverted);
  if (commits.length > 0 && (!isOpen || areReverted)) return undefined;
  return isOpen && areReverted
    ? waitFor(`${inline(lost)} was reverted. Close this, unless it is to be done again`, true)
    : waitFor(`${repo.branch} has nothing of ${inline(lost)} that the base lacks`);
}

/** It is not stacked on them, since a squash or a review of those would make it conflict. */
async function awaitDependencies({ run, repo, record, work, all }: Standing): Promise<NextStep | undefined> {
  const landings = landingsIn(work.commits);
  const needed = await withDependencies(record.stories, repo, [run.rules.backlog], landings);
  const stories = await Promise.all(record.stories.map((id) => run.findStory(id)));
  const mended = stories.flatMap((story) => story?.about ?? []);
  const awaited = landings
    .filter(
      (story) =>
        !record.stories.includes(story.id) && (needed.has(story.id) || mended.includes(storyKey(story))),
    )
    .map(({ id }) => id);
  const closed = awaited.filter((id) => pullRequestOf(all, id)?.state === 'closed');
  if (closed.length > 0) return waitFor(`Needs ${inline(closed)}, whose pull request is closed`, true);
  return awaited.length > 0 ? waitFor(`Waits for ${inline(awaited)} to be merged`) : undefined;
}

async function withdrawal({ run, commits }: Standing): Promise<NextStep | undefined> {
  const ids = issuesLandedBy(commits, run.rules.backlog);
  const open = ids.length > 0 ? await trackerOf(run.rules, run.project.home)?.issues() : [];
  const gone = ids.filter((id) => !open?.some((issue) => issue.id === id));
  if (gone.length === 0) return undefined;
  const reason = `The issue ${inline(gone)} is closed, or has lost its label`;
  return gone.length < storyIdsIn(commits).length
    ? waitFor(`${reason}. \`tidemill revert\` takes its story out`, true)
    : waitFor(reason);
}

/** Ticks that were left out have no later pull request to go with. A push would cost an approval, but only CI is awaited. */
function isLastChanceToTick({ run, settings, record, all }: Standing): boolean {
  const isAlone = all.every(({ id, state }) => id === record.id || state === 'merged' || state === 'closed');
  const due = [...owedTicks(all), ...record.stories];
  return (
    run.rules.ticks && settings.merge === 'green' && isAlone && due.some((id) => !record.ticks.includes(id))
  );
}

function statusOf(
  { state, url }: PullRequestRecord,
  { reason, isStuck }: Omit<NextStep, 'next'>,
): PullRequestStatus {
  return { state, url, reason: reason && oneLine(masked(reason), 400), isStuck };
}
