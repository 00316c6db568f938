// Builds a pull request's head, and runs the checks on it as it would be on the base. No forge is asked.
import { tickable } from '../../backlog/tick.ts';
import { storiesIn } from '../../delivery/build-delivery.ts';
import {
  type BuiltHead,
  extendHead,
  mergedWith,
  rebuildHead,
} from '../../delivery/pull-requests/build-head.ts';
import { freeTicks, owedTicks } from '../../delivery/pull-requests/ticks.ts';
import { commitKey, commitsOf, readUnmergedWork } from '../../delivery/pull-requests/unmerged-work.ts';
import type { ActionOf, Obstacle } from '../../domain/pull-requests.ts';
import type { TickableBacklog } from '../../domain/story.ts';
import { inline, oneLine } from '../../domain/text.ts';
import { rejectionOfFailure } from '../../gates/check-rejections.ts';
import { runOnCommit } from '../../gates/check-runner.ts';
import { checksFor } from '../../gates/select-checks.ts';
import { type BranchCommit, nameOfCommit, namesOfCommits } from '../../repository/git/replay.ts';
import { shortId } from '../../repository/git/user-refs.ts';
import {
  changePullRequest,
  type PullRequestRecord,
  readPullRequests,
} from '../../repository/records/pull-requests.ts';
import { withMutex } from '../../system/mutex.ts';
import { masked, RepositoryStep, StepContext } from '../step.ts';
import type { Standing } from './assess.ts';
import { openPullRequestContext, type PullRequestRef } from './context.ts';

export interface ProvenHead extends Pick<ActionOf<'push'>, 'base' | 'head'> {
  kind: 'proven';
  commit: string;
  /** The keys of the integration branch's commits that it has. */
  carried: string[];
}

export interface ProvenMerge {
  kind: 'proven';
  /** The files that passed. */
  tree: string;
  /** Whether the head holds the base. */
  isAhead: boolean;
}

interface Proving extends Standing {
  step: RepositoryStep;
}

export async function buildPullRequest(
  step: StepContext,
  { ref, action }: { ref: PullRequestRef; action: ActionOf<'push'> },
): Promise<ProvenHead | Obstacle> {
  const { base, head, rebuild } = action;
  const proving = await openProving(step, ref, base);
  const { run, repo, commits } = proving;
  const backlog = tickable(run.rules.backlog, run.rules.ticks);
  const { built, carried } = await step.oncePerTry('built', async () => {
    const request = { base, commits, backlog, record: proving.record };
    const extended = head && !rebuild ? await extendHead(repo.git, { ...request, head }) : undefined;
    const isMergeable = extended?.kind === 'built' && (await mergedWith(repo.git, base, extended.commit));
    return {
      built: isMergeable
        ? extended
        : await rebuildHead(repo.git, { ...request, head, record: await claimTicks(proving, backlog) }),
      carried: commits.map(commitKey),
    };
  });
  if (built.kind === 'conflict') return obstacleOfConflict(proving, built);
  const proof = await prove(proving, built.commit);
  return proof.kind === 'proven' ? { kind: 'proven', base, head, commit: built.commit, carried } : proof;
}

export async function provePullRequest(
  step: StepContext,
  { ref, action }: { ref: PullRequestRef; action: ActionOf<'merge'> },
): Promise<ProvenMerge | Obstacle> {
  return prove(await openProving(step, ref, action.base), action.head);
}

/** Gives what people are to be told of a merge whose files are not those that were proven. */
export async function checkMerge(step: StepContext, { commit }: { commit: string }): Promise<string> {
  const repo = await step.run.repository();
  const checks = repo.settings.checks.map(({ paths, ...check }) => check);
  const { failure } = await runOnCommit(step.in(repo).runner('story', commit, []), 'checks', commit, checks);
  const result = failure ? `is red: ${rejectionOfFailure(failure).summary}` : 'passes';
  return masked(
    `The base moved during the merge, which the forge cannot prevent. ${shortId(commit)} was checked afterwards, and ${result}.`,
  );
}

async function openProving(step: StepContext, ref: PullRequestRef, base: string): Promise<Proving> {
  const context = await openPullRequestContext(step.run, ref);
  const work = await readUnmergedWork(context.repo, base, context.all);
  return {
    ...context,
    step: step.in(context.repo),
    base,
    work,
    commits: commitsOf(work, context.record.stories),
  };
}

async function prove(proving: Proving, head: string): Promise<ProvenMerge | Obstacle> {
  const { step, run, repo, base, commits, record } = proving;
  const merged = await mergedWith(repo.git, base, head);
  if (!merged) throw new Error(`${head} conflicts with ${base}`);
  const found = await Promise.all(storiesIn(commits).map(({ id }) => run.findStory(id)));
  const stories = found.filter((story) => story !== undefined);
  const changed = await repo.git.commits.changedPaths(base, merged);
  // The merge's lane is left to the stories that are landing.
  const runner = step.runner('story', base, []);
  const { failure } = await runOnCommit(runner, 'checks', merged, checksFor(repo.settings, changed, stories));
  if (!failure)
    return { kind: 'proven', tree: await repo.git.commits.treeOf(merged), isAhead: merged === head };

  const { summary, detail } = rejectionOfFailure(failure);
  const reason = oneLine(masked(`${summary} on ${repo.base}`), 300);
  const onBase = await runOnCommit(runner, 'on-base', base, checksFor(repo.settings, changed, []));
  if (onBase.failure?.command === failure.command)
    return { kind: 'waits', reason: `${reason}, also without it` };
  const needed = record.number === undefined ? awaitEarlier(proving, commits.at(-1), reason) : undefined;
  if (needed) return needed;
  if (repo.baseCommit !== base) return { kind: 'old-base', base, reason };
  const alone = `The pull request has only the work of ${inline(record.stories)}, on ${repo.base}. It must pass there, without the other stories in your worktree.`;
  return { kind: 'red', reason, evidence: await step.writeEvidence('rejection', `${alone}\n\n${detail}`) };
}

function obstacleOfConflict(
  proving: Proving,
  { commit, isOurs, files }: Extract<BuiltHead, { kind: 'conflict' }>,
): Obstacle {
  const { repo, base, record } = proving;
  const reason = oneLine(masked(`${nameOfCommit(commit)} conflicts in ${inline(files, 3)}`), 300);
  if (!isOurs)
    return {
      kind: 'conflict',
      reason: `A person's commit ${reason}. Take it off the branch, or resolve that there.`,
    };
  if (repo.baseCommit !== base) return { kind: 'old-base', base, reason };
  return (
    (record.number === undefined ? awaitEarlier(proving, commit, reason) : undefined) ?? {
      kind: 'conflict',
      reason: `${reason}, since it builds on a story that is not merged. Merge that first, or this one as it is.`,
    }
  );
}

/** A story may need what landed before it, without saying so. */
function awaitEarlier(
  { work, commits }: Proving,
  commit: BranchCommit | undefined,
  reason: string,
): Obstacle | undefined {
  const index = work.commits.findIndex(({ id }) => id === commit?.id);
  const earlier = work.commits.slice(0, Math.max(index, 0)).filter((each) => !commits.includes(each));
  if (earlier.length === 0) return undefined;
  return {
    kind: 'waits',
    reason: `${reason}, so it waits for what landed before it: ${namesOfCommits(earlier)}`,
  };
}

/** On record before the head is built, so that no other pull request takes the lines next to them. */
function claimTicks(
  { run, repo, records, record, base }: Proving,
  backlog: TickableBacklog,
): Promise<PullRequestRecord> {
  return withMutex(`ticks ${repo.folder}`, async () => {
    if (!run.rules.ticks) return record;
    const all = await readPullRequests(records, repo.branch);
    const others = all.filter(
      ({ id, state }) => id !== record.id && (state === 'pending' || state === 'open'),
    );
    const ticks = await freeTicks(backlog, (file) => repo.git.commits.readFile(base, file), {
      wanted: [...new Set([...record.stories, ...owedTicks(all)])],
      taken: others.flatMap((other) => other.ticks),
    });
    return changePullRequest(records, record, { ticks });
  });
}
