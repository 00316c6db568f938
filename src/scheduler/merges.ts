import { NO_USAGE } from '../domain/usage.ts';
import type { ChildOutcome, Landing, MergeCandidate, MergeRejection } from '../domain/workflow-messages.ts';
import { childInput, type MergeChild } from './children.ts';
import { endOfMergeWait } from './merge-wait.ts';
import { awaitProposal } from './proposals.ts';
import { grant, halt, type PendingRequest, requestsFor } from './requests.ts';
import { recordRevision } from './revisions.ts';
import type { RunState } from './run-state.ts';
import { childOfStory, reviseGraph, storyChildren, storyOf, tipOf, updateStory } from './stories.ts';

/** One merge at a time for each repository. Candidates that arrive meanwhile form its next batch. */
export function startMerges(run: RunState): void {
  for (const { repository, batch } of nextBatches(run)) {
    const unfinished = run.moves[repository];
    if (!unfinished && (batch.length === 0 || endOfMergeWait(run, batch) !== undefined)) continue;
    const owner = `merge-${++run.counts.merges}`;
    run.children.push({
      kind: 'merge',
      owner,
      repository,
      batch: batch.map(({ story }) => story),
      usage: NO_USAGE,
    });
    run.effects.push({
      type: 'start',
      workflow: 'merge',
      input: { ...childInput(run, owner), repository, tip: tipOf(run, repository), batch, unfinished },
    });
  }
}

/** The moments at which merges stop waiting for more candidates. */
export function mergeDeadlines(run: RunState): { at: number; summary: string }[] {
  return nextBatches(run).flatMap(({ batch }) => {
    const at = endOfMergeWait(run, batch);
    return at === undefined ? [] : [{ at, summary: 'the merge waits for stories that are nearly ready' }];
  });
}

/** The last moment at which a skipped or cancelled story can be kept off the branch. */
export function clearMove(run: RunState, merge: MergeChild, request: PendingRequest<'move'>): void {
  const { landing } = request.want;
  const cleared = landing.stories.every(({ id }) => merge.batch.includes(id));
  if (cleared) run.moves[merge.repository] = landing;
  grant(run, request, { cleared });
}

export function isLanding(run: RunState, story: string): boolean {
  return Object.values(run.moves).some((move) => move?.stories.some(({ id }) => id === story));
}

export function withdrawFromMerge(run: RunState, story: string): void {
  for (const child of run.children) {
    if (child.kind === 'merge') child.batch = child.batch.filter((id) => id !== story);
  }
}

export function recordLanding(run: RunState, merge: MergeChild, { tip, stories }: Landing): void {
  run.moves[merge.repository] = undefined;
  run.tips = { ...run.tips, [merge.repository]: tip };
  for (const { id, commit } of stories) {
    const { occasion, state } = storyOf(run, id);
    const reverted = occasion === 'revert';
    updateStory(run, id, {
      state: reverted ? 'reverted' : 'landed',
      reason: undefined,
      paths: [],
      unreviewed: !reverted,
      endedAt: run.now,
    });
    if (occasion === 'revise') recordRevision(run, id, commit);
    else updateStory(run, id, { commit });
    awaitProposal(run, id);
    // Its workflow was terminated after the move had been cleared.
    if (state === 'parked') reviseGraph(run);
    const child = childOfStory(run, id);
    if (child) child.claim = undefined;
    const request = landingRequestOf(run, id);
    if (request) grant(run, request, { tip });
  }
}

export function recordRejection(
  run: RunState,
  merge: MergeChild,
  story: string,
  bounce: MergeRejection,
): void {
  const request = merge.batch.includes(story) ? landingRequestOf(run, story) : undefined;
  withdrawFromMerge(run, story);
  const child = childOfStory(run, story);
  if (!request || !child) return;
  // Of several resolutions of one file only the first could land, so the others would be paid for in vain.
  const files = bounce.conflicts ?? [];
  const resolver = resolverOf(run, story, files);
  child.conflict = { files, waits: resolver !== undefined };
  if (resolver)
    updateStory(run, story, { reason: `Waits for ${resolver} to resolve a conflict in the same file` });
  else grant(run, request, { tip: tipOf(run, merge.repository), bounce });
}

/** What a merge leaves undecided waits for the next one, unless the next would meet the same end. */
export function endMerge(run: RunState, merge: MergeChild, outcome: ChildOutcome): void {
  if (outcome.kind !== 'halted') return;
  run.moves[merge.repository] = undefined;
  for (const story of merge.batch) {
    const request = landingRequestOf(run, story);
    if (request) halt(run, request, outcome.reason);
  }
}

/** For each repository that has no merge under way. */
function nextBatches(run: RunState): { repository: string; batch: MergeCandidate[] }[] {
  const candidates = requestsFor(run, 'landing').map(({ want }) => want.submission);
  const isMerging = (repository: string): boolean =>
    run.children.some((child) => child.kind === 'merge' && child.repository === repository);
  return Object.keys(run.tips)
    .filter((repository) => !isMerging(repository))
    .map((repository) => ({
      repository,
      batch: candidates.filter(
        ({ story }) => storyOf(run, story).repository === repository && !waitsToResolve(run, story),
      ),
    }));
}

function waitsToResolve(run: RunState, story: string): boolean {
  const conflict = childOfStory(run, story)?.conflict;
  return conflict?.waits === true && resolverOf(run, story, conflict.files) !== undefined;
}

/** Another story that is resolving a conflict in one of these files. It holds its paths, so it waits for nobody. */
function resolverOf(run: RunState, story: string, files: string[]): string | undefined {
  const { repository } = storyOf(run, story);
  return storyChildren(run).find((other) => {
    if (other.story === story || !other.claim || !other.conflict || other.conflict.waits) return false;
    const isSameRepository = storyOf(run, other.story).repository === repository;
    return isSameRepository && other.conflict.files.some((file) => files.includes(file));
  })?.story;
}

function landingRequestOf(run: RunState, story: string): PendingRequest<'landing'> | undefined {
  return requestsFor(run, 'landing').find(({ want }) => want.submission.story === story);
}
