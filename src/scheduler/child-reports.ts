// What the run makes of its children's reports.
import { oneLine } from '../domain/text.ts';
import { addUsage, usageSince } from '../domain/usage.ts';
import type { ChildOutcome, ChildReport, StoryOutline, WaveOutline } from '../domain/workflow-messages.ts';
import { actionAsk, openAsk, raiseAsk, withdrawAsks } from './asks.ts';
import { learnCost, recordUsage } from './budget.ts';
import type { ChildRow, StoryChild } from './children.ts';
import { notice } from './decisions.ts';
import { clearMove, endMerge, recordLanding, recordRejection, withdrawFromMerge } from './merges.ts';
import { endOutages, recordFault, recordSuccess } from './provider-pauses.ts';
import { endPullRequest, followBaseFor, recordStatus } from './pull-requests.ts';
import { moveStory, takeUpRevision } from './revisions.ts';
import type { RunState } from './run-state.ts';
import { endOutageAsk } from './settle-asks.ts';
import { addStories, isUnstarted, reviseGraph, storyOf, updateStory } from './stories.ts';
import { takeRevisions } from './take-stories.ts';
import { addWaves, endWave } from './waves.ts';

type ReportOf<Type extends ChildReport['type']> = Extract<ChildReport, { type: Type }>;

export function applyReports(run: RunState, child: ChildRow, reports: ChildReport[]): void {
  if (child.kind === 'story') child.starting = false;
  for (const report of reports) applyReport(run, child, report);
}

/** Drops all that a child waits for, so that nothing more is granted to it. */
export function forgetRequests(run: RunState, child: ChildRow): void {
  run.requests = run.requests.filter(({ owner }) => owner !== child.owner);
  withdrawAsks(run, ({ holds, story }) => {
    if (holds.kind === 'request') return holds.owner === child.owner;
    return holds.kind === 'budget' && child.kind === 'story' && story === child.story;
  });
  endOutages(run, ({ owner }) => owner === child.owner);
  if (child.kind === 'story') withdrawFromMerge(run, child.story);
}

function applyReport(run: RunState, child: ChildRow, report: ChildReport): void {
  const { story } = child;
  switch (report.type) {
    case 'want':
      return applyRequest(run, child, report);
    case 'spent':
      return applyUsage(run, child, report);
    case 'step':
      if (story !== undefined) updateStory(run, story, { state: report.step, reason: undefined });
      if (child.kind === 'story' && report.step === 'checking') child.checkTimes = { began: run.now };
      return;
    case 'stories':
      return applyStories(run, child, report.seeds, report.replaces ?? false);
    case 'order':
      return applyWaveOrder(run, report.waves);
    case 'landed':
      if (child.kind === 'merge') recordLanding(run, child, report.landing);
      return;
    case 'bounced':
      if (child.kind === 'merge') recordRejection(run, child, report.story, report.bounce);
      return;
    case 'action':
      if (story !== undefined)
        openAsk(run, actionAsk({ id: report.id, text: report.text, story, raisedAt: run.now }));
      return;
    case 'outage-over':
      return endOutageAsk(run, report.outage);
    case 'pull-request':
      if (child.kind === 'pull-request') recordStatus(run, child, report.status);
      return;
    case 'revisions':
      for (const outline of report.stories) takeRevisions(run, outline);
      return;
    case 'base-moved':
      if (child.kind === 'pull-request') followBaseFor(run, child, report.commit);
      return;
    case 'notice':
      return notice(run, report.kind, report.text);
    case 'ended':
      return applyEnd(run, child, report);
  }
}

function applyRequest(run: RunState, child: ChildRow, { id, want }: ReportOf<'want'>): void {
  // Its cancellation is on its way.
  if (child.kind === 'story' && child.fate) return;
  const { owner, story } = child;
  if (want.kind === 'pull-request' && child.kind === 'pull-request') {
    forgetRequests(run, child);
    child.hasTurn = false;
  }
  if (child.kind === 'story' && child.checkTimes) {
    child.checkTimes.ended ??= run.now;
    if (want.kind === 'landing') child.checkTimes.submitted = run.now;
  }
  run.requests.push({ owner, id, want });
  if (want.kind === 'ask')
    raiseAsk(run, want.question, { kind: 'request', owner, id, outage: want.outage }, story);
  else if (want.kind === 'move' && child.kind === 'merge') clearMove(run, child, { owner, id, want });
  else if (want.kind === 'landing' && story !== undefined) updateStory(run, story, { state: 'merging' });
}

function applyUsage(run: RunState, child: ChildRow, { turn: id, usage, fault }: ReportOf<'spent'>): void {
  const turn = run.turns.find((other) => other.owner === child.owner && other.id === id);
  if (!turn) return;
  run.turns = run.turns.filter((other) => other !== turn);
  child.usage = addUsage(child.usage, usage);
  recordUsage(run, turn.story, usage);
  if (fault) recordFault(run, turn, fault);
  else if (usage.calls > 0) {
    recordSuccess(run, turn);
    learnCost(run, turn, usage);
  }
}

function applyStories(run: RunState, child: ChildRow, outlines: StoryOutline[], replaces: boolean): void {
  if (child.kind !== 'story' && child.kind !== 'wave') return;
  const wave = child.kind === 'wave' ? child.wave : storyOf(run, child.story).wave;
  for (const row of replaces ? run.stories.values() : []) {
    if (row.wave !== wave || !isUnstarted(row)) continue;
    updateStory(run, row.id, {
      state: 'skipped',
      reason: 'Planned again before it started',
      selected: false,
    });
  }
  addStories(run, wave, outlines);
  reviseGraph(run);
}

/** Nothing has started while the order was worked out, so the waves are formed anew. */
function applyWaveOrder(run: RunState, waves: WaveOutline[]): void {
  run.waves = run.waves.filter(({ starts }) => starts > 0);
  const kept = new Set(run.waves.map(({ name }) => name));
  const undecided = ({ id }: StoryOutline): boolean => run.stories.get(id)?.state !== 'skipped';
  const formed = waves.filter(({ name }) => !kept.has(name));
  addWaves(
    run,
    formed.map((wave) => ({ ...wave, stories: wave.stories.filter(undecided) })),
  );
}

function applyEnd(run: RunState, child: ChildRow, { outcome, usage }: ReportOf<'ended'>): void {
  if (usage) recordUsage(run, child.story, usageSince(usage, child.usage));
  if (child.kind === 'story') endStory(run, child, outcome);
  else if (child.kind === 'wave') endWave(run, child, outcome);
  else if (child.kind === 'merge') endMerge(run, child, outcome);
  else endPullRequest(run, child, outcome);
  forgetRequests(run, child);
  run.turns = run.turns.filter(({ owner }) => owner !== child.owner);
  run.children = run.children.filter((other) => other !== child);
  if (child.kind === 'story') takeUpRevision(run, child.story);
}

function endStory(run: RunState, { story, fate }: StoryChild, outcome: ChildOutcome): void {
  const row = storyOf(run, story);
  if (row.state === 'landed' || row.state === 'reverted') return;
  if (row.plan === 'making') updateStory(run, story, { plan: undefined });
  if (fate) {
    updateStory(run, story, { endedAt: run.now });
    moveStory(run, story, fate);
  } else if (outcome.kind === 'planned') {
    // Its time counts from its turn.
    updateStory(run, story, {
      state: 'waiting',
      reason: undefined,
      plan: 'made',
      startedAt: undefined,
      waited: 0,
    });
  } else if (outcome.kind === 'stranded') {
    // An attempt that was under way is made again.
    const attempts = row.state === 'implementing' ? Math.max(row.attempts - 1, 0) : row.attempts;
    const guidance = [...outcome.said, ...(row.guidance ?? [])];
    updateStory(run, story, { state: 'waiting', reason: undefined, attempts, guidance });
    notice(run, 'warning', `${outcome.reason}, so ${story} starts again from its saved work.`);
  } else if (outcome.kind === 'split') {
    const dependsOn = [...row.dependsOn, ...outcome.parts];
    updateStory(run, story, { state: 'waiting', reason: undefined, occasion: 'parts-landed', dependsOn });
  } else {
    const reason = 'reason' in outcome ? oneLine(outcome.reason, 400) : undefined;
    updateStory(run, story, { endedAt: run.now });
    moveStory(run, story, { state: 'parked', reason });
  }
  reviseGraph(run);
}
