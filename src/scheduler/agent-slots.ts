// Who gets the free agent slots: children that wait for a turn, and stories that have not started.
import { pathsOverlap } from '../domain/path-patterns.ts';
import { heldPathsReason } from '../domain/run-view-helpers.ts';
import { isBeingAmended } from './amendments.ts';
import { reserve } from './budget.ts';
import { childNamed, type StoryChild } from './children.ts';
import { isAvailable, recordCallStart, waitsAlone } from './provider-pauses.ts';
import { grant, type PendingRequest, requestsFor } from './requests.ts';
import { isRevising } from './revisions.ts';
import type { RunState, StoryRow } from './run-state.ts';
import { isReady, isToBePlanned, startStory, storyChildren, storyOf, tipOf, updateStory } from './stories.ts';
import { admittedWaves, isInferringOrder } from './waves.ts';

type Contender = { request: PendingRequest<'turn'>; row?: StoryRow } | { request?: undefined; row: StoryRow };

/** Stories may run ahead of the merge, or of paths that they wait for, by this many for each slot. */
const LIVE_STORIES_PER_SLOT = 8;

export function fillSlots(run: RunState): void {
  if (freeSlots(run) <= 0) return;
  const contenders: Contender[] = [
    ...requestsFor(run, 'turn').map((request) => ({ request, row: rowOf(run, request) })),
    ...readyStories(run).map((row) => ({ row })),
  ];
  // One story that waits for a provider or the budget shows that more would only wait too.
  let startsAreFutile = false;
  for (const { request, row } of contenders.sort(byUrgency)) {
    if (freeSlots(run) <= 0) return;
    if (!request) {
      if (!startsAreFutile && !isBeingAmended(run) && mayStart(run, row)) startStory(run, row);
    } else if (mayWrite(run, request) && !grantTurn(run, request, row)) {
      if (waitsAlone(run, request)) releaseClaim(run, request);
      else
        startsAreFutile ||= row?.state !== 'asking' && request.want.step !== 'judging' && row !== undefined;
    }
  }
}

export function readyStories(run: RunState): StoryRow[] {
  const admitted = admittedWaves(run);
  const isOrdered = !isInferringOrder(run);
  return [...run.stories.values()].filter((row) =>
    isToBePlanned(run, row) ? isOrdered : isReady(run, row) && (admitted.has(row.wave) || isRevising(row)),
  );
}

/** Waves first, then by priority, then by the longest remaining chain. Among equals, what is begun is finished. */
function byUrgency(a: Contender, b: Contender): number {
  if (!a.row || !b.row) return Number(Boolean(a.row)) - Number(Boolean(b.row));
  const started = (row: StoryRow): number =>
    row.state === 'waiting' ? Number.MAX_SAFE_INTEGER : (row.startedAt ?? 0);
  return a.row.priority - b.row.priority || b.row.chain - a.row.chain || started(a.row) - started(b.row);
}

/** Slot, paths and budget are granted together or not at all. */
function grantTurn(run: RunState, request: PendingRequest<'turn'>, row: StoryRow | undefined): boolean {
  const { role, actors, repository, step, claim, isAttempt, host } = request.want;
  const { owner, id } = request;
  const actor = actors.find((candidate) => isAvailable(run, { actor: candidate, owner }));
  const allowance = actor && reserve(run, { story: row?.id, role, actor });
  if (!actor || !allowance) return false;

  const reserved = { usd: allowance.usd ?? 0, tokens: allowance.tokens ?? 0 };
  const strikes = recordCallStart(run, { actor, owner });
  run.turns.push({ owner, id, story: row?.id, role, actor, reserved, strikes });
  const child = childNamed(run, owner);
  if (child?.kind === 'story' && claim) child.claim = claim;
  const guidance = (row && storyOf(run, row.id).guidance) ?? [];
  if (row && step) updateStory(run, row.id, { state: step, reason: undefined, guidance: undefined, host });
  if (row && isAttempt) updateStory(run, row.id, { attempts: storyOf(run, row.id).attempts + 1 });
  const overageAllowed = run.overage.includes(actor.provider);
  grant(run, request, { actor, tip: tipOf(run, repository), allowance, guidance, overageAllowed });
  return true;
}

function mayWrite(run: RunState, { owner, want }: PendingRequest<'turn'>): boolean {
  const { claim, repository } = want;
  const child = childNamed(run, owner);
  if (!claim || child?.kind !== 'story' || child.claim?.join('\n') === claim.join('\n')) return true;
  // A new plan may name other paths. To wait for those while it holds the old ones could be to wait for ever.
  child.claim = undefined;
  const holder = storiesAtWorkIn(run, repository).find(
    (other) => other.claim && pathsOverlap(other.claim, claim),
  );
  if (holder) updateStory(run, child.story, { reason: heldPathsReason(holder.story) });
  return !holder && hasRoomToWrite(run);
}

/** As when it asks a person: a model's limit can last for days, and others may need its paths meanwhile. */
function releaseClaim(run: RunState, { owner }: PendingRequest): void {
  const child = childNamed(run, owner);
  if (child?.kind === 'story') child.claim = undefined;
}

function mayStart(run: RunState, row: StoryRow): boolean {
  const { paths, repository } = row;
  const paused = requestsFor(run, 'turn').filter((request) => waitsAlone(run, request));
  const live = storyChildren(run).filter(
    ({ story, owner }) =>
      storyOf(run, story).state !== 'asking' && !paused.some((request) => request.owner === owner),
  );
  if (live.length >= run.policy.concurrency * LIVE_STORIES_PER_SLOT) return false;
  if (isToBePlanned(run, row)) return true;
  if (!hasRoomToWrite(run)) return false;
  if (paths.length === 0) return true;
  // It could plan meanwhile, but for code that is about to change.
  return !storiesAtWorkIn(run, repository).some((other) =>
    pathsOverlap(other.claim ?? storyOf(run, other.story).paths, paths),
  );
}

/** A story keeps its worktree from its first edit until it merges. This keeps their number to that of the slots. */
function hasRoomToWrite(run: RunState): boolean {
  const writers = storyChildren(run).filter(
    ({ claim, story }) => claim && storyOf(run, story).state !== 'merging',
  );
  return writers.length < run.policy.concurrency + run.policy.checkConcurrency;
}

function storiesAtWorkIn(run: RunState, repository: string): StoryChild[] {
  return storyChildren(run).filter(({ story }) => {
    const row = storyOf(run, story);
    return row.repository === repository && row.state !== 'asking';
  });
}

function freeSlots(run: RunState): number {
  return (
    run.policy.concurrency - run.turns.length - storyChildren(run).filter(({ starting }) => starting).length
  );
}

function rowOf(run: RunState, { owner }: PendingRequest): StoryRow | undefined {
  const child = childNamed(run, owner);
  return child?.kind === 'story' ? storyOf(run, child.story) : undefined;
}
