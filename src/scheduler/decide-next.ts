import { fillSlots, readyStories } from './agent-slots.ts';
import { holdsMerges, startAmendment } from './amendments.ts';
import { withdrawAsks } from './asks.ts';
import { awaitedRenewal, countWait, noteWait, renewBudget } from './budget-clock.ts';
import { dropOldDecisions } from './decisions.ts';
import { mergeDeadlines, startMerges } from './merges.ts';
import { haltWhatIsGivenUp } from './provider-pauses.ts';
import { followPullRequests } from './pull-requests.ts';
import { halt, requestsFor } from './requests.ts';
import { isRevising, moveStory } from './revisions.ts';
import type { RunState } from './run-state.ts';
import { expireAsks } from './settle-asks.ts';
import { childOfStory, storyOf } from './stories.ts';
import { startWaves, wakeIdleWaves } from './waves.ts';

/** Decides everything that may happen next. It depends on the state alone, and performs nothing. */
export function decideNext(run: RunState): void {
  countWait(run);
  renewBudget(run);
  expireAsks(run);
  haltWhatIsGivenUp(run);
  dropOldDecisions(run);
  startAmendment(run);
  if (run.phase !== 'paused') startWork(run);
  followPullRequests(run);
  noteWait(run);
}

/** The next moment at which time alone changes what may happen. */
export function nextDeadline(run: RunState): { at: number; summary: string } | undefined {
  const expiries = run.asks.flatMap(({ id, expiresAt }) =>
    expiresAt === undefined ? [] : [{ at: expiresAt, summary: `ask ${id} expires` }],
  );
  const resets = run.outages.flatMap(({ provider, wait }) =>
    wait.for === 'person' || wait.until <= run.now
      ? []
      : [{ at: wait.until, summary: `${provider} · ${wait.for}` }],
  );
  return [...expiries, ...resets, ...awaitedRenewal(run), ...mergeDeadlines(run)].sort(
    (a, b) => a.at - b.at,
  )[0];
}

export function isOver(run: RunState): boolean {
  if (run.children.length + run.amendments.length > 0) return false;
  if (run.policy.watch) return run.windingDown !== undefined;
  return run.phase !== 'paused' || (readyStories(run).length === 0 && !run.sweepDue);
}

function startWork(run: RunState): void {
  if (run.windingDown === undefined) {
    fillSlots(run);
    startWaves(run);
  } else refuseNewWork(run, run.windingDown);
  if (!holdsMerges(run)) startMerges(run);
  wakeIdleWaves(run);
}

function refuseNewWork(run: RunState, reason: string): void {
  for (const request of requestsFor(run, 'turn')) halt(run, request, reason);
  for (const request of requestsFor(run, 'ask')) {
    const ask = run.asks.find(({ holds }) => holds.kind === 'request' && holds.owner === request.owner);
    halt(run, request, ask ? `${reason}, with this unsettled: ${ask.text}` : reason);
  }
  withdrawAsks(run, ({ kind }) => kind !== 'action');
  for (const { id } of run.stories.values())
    while (isRevising(storyOf(run, id)) && !childOfStory(run, id))
      moveStory(run, id, { state: 'parked', reason });
}
