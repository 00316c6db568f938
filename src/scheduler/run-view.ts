import { childId } from '../domain/child-ids.ts';
import type { PullRequestView } from '../domain/pull-requests.ts';
import type { RunSummary } from '../domain/run-memo.ts';
import type { Ask, PauseView, RunView, StoryView, WaveView } from '../domain/run-view.ts';
import { inline, oneLine } from '../domain/text.ts';
import { withdrawAsks } from './asks.ts';
import { notice } from './decisions.ts';
import { scopeView } from './pause-scopes.ts';
import { isRevising } from './revisions.ts';
import type { OpenAsk, Outage, PullRequestRow, RunState, StoryRow, WaveRow } from './run-state.ts';
import { isToBePlanned, updateStory } from './stories.ts';

/** Gives every story its final reason, and the run its exit code. */
export function finalView(run: RunState): RunView {
  withdrawAsks(run, ({ kind }) => kind !== 'action');
  const failed = run.waves.find(({ state }) => state === 'failed');
  const stuck = run.pullRequests.find(({ isStuck }) => isStuck);
  const reason =
    run.windingDown ??
    (failed && `Wave ${failed.name}: ${failed.reason ?? 'failed'}`) ??
    (stuck && `The pull request for ${inline(stuck.stories, 3)}: ${stuck.reason ?? ''}`);
  const unrevised = [...run.stories.values()].find(({ revisions }) => revisions?.hasFailed);
  for (const row of run.stories.values()) {
    const standing = row.plan === 'made' ? 'Planned.' : 'Not started.';
    if (row.state === 'waiting') updateStory(run, row.id, { reason: `${standing} ${reason ?? ''}`.trim() });
    for (const text of row.guidance ?? [])
      notice(run, 'warning', `No agent call of ${row.id} was left to get this advice: ${oneLine(text)}`);
  }
  const stories = [...run.stories.values()];
  const delivered = stories.every((row) => !row.selected || isDelivered(run, row));
  const stopped = run.phase === 'stopping';
  return {
    ...runSummary(run),
    phase: stopped ? 'stopped' : 'finished',
    exitCode: stopped ? 3 : delivered && reason === undefined ? 0 : 1,
    reason: reason ?? (unrevised && `${unrevised.id}: ${unrevised.reason ?? ''}`),
    endedAt: run.now,
    waited: run.waited || undefined,
    pauses: [],
    stories: stories.map(storyView),
    waves: run.waves.map(waveView),
    ...(run.pullRequests.length > 0 && { pullRequests: run.pullRequests.map(pullRequestView) }),
    asks: run.asks.map(askView),
    decisions: run.decisions,
    notices: run.notices,
  };
}

export function runSummary(run: RunState): RunSummary {
  const { epoch, rules, phase, startedAt, tips, usage, budget } = run;
  const children = run.children.map(({ owner }) => childId(run.runId, epoch, owner));
  const pauses = run.outages.flatMap((outage) => pauseView(run, outage));
  return {
    version: 1,
    epoch,
    rules,
    phase,
    reason: run.windingDown,
    startedAt,
    tips,
    usage,
    budget,
    children,
    pauses,
    // Left out until there are some, so that a run of the first release replays with the memo that it wrote.
    droppedDecisions: run.droppedDecisions || undefined,
    unplanned: run.policy.plan && countUnplanned(run),
  };
}

export function storyView(row: StoryRow): StoryView {
  const { id, wave, dependsOn, state, reason, attempts, selected, startedAt, endedAt, commit, host } = row;
  const { calls, usd: costUsd } = row.spent;
  const revising = isRevising(row) || undefined;
  const details = {
    reason,
    startedAt,
    endedAt,
    commit,
    host,
    revising,
    revisionFailed: row.revisions?.hasFailed || undefined,
    planned: row.plan === 'made' || undefined,
  };
  return { id, wave, dependsOn, state, attempts, selected, calls, costUsd, ...details };
}

export function waveView({ name, state, reason }: WaveRow): WaveView {
  return { name, state, reason };
}

export function pullRequestView({ stories, state, url, reason, isStuck }: PullRequestRow): PullRequestView {
  return { stories, state, url, reason, isStuck };
}

export function askView({ holds, ...ask }: OpenAsk): Ask {
  return ask;
}

function isDelivered({ policy }: RunState, { state, plan, revisions }: StoryRow): boolean {
  if (state === 'waiting') return policy.plan === 'only' && plan === 'made';
  return (state === 'landed' && !revisions?.hasFailed) || state === 'reverted';
}

function countUnplanned(run: RunState): number {
  return [...run.stories.values()].filter((row) => row.plan === 'making' || isToBePlanned(run, row)).length;
}

function pauseView(run: RunState, outage: Outage): PauseView[] {
  const { fault, wait } = outage;
  if (wait.for === 'probe' && wait.until <= run.now) return [];
  const until = wait.for === 'reset' ? wait.until : undefined;
  return [{ ...scopeView(run, outage), kind: fault.kind, message: fault.message, until }];
}
