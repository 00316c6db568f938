// What the run makes of its children's reports.
import type { Outcome, Report, Reports, StorySeed, WaveSeed } from '../protocol.ts';
import { oneLine } from '../text.ts';
import { addUsage, usageSince } from '../usage.ts';
import { actionAsk, open, raiseAsk, withdrawAsks } from './asks.ts';
import { learnCost, recordUsage } from './budget.ts';
import { clearMove, endMerge, recordBounce, recordLanding, withdrawFromMerge } from './merges.ts';
import { recordFault, recordSuccess } from './providers.ts';
import { type Child, childNamed, notice, type RunState, type StoryChild } from './state.ts';
import { addStories, isUnstarted, reviseGraph, storyOf, updateStory } from './stories.ts';
import { addWaves, endWave } from './waves.ts';

type ReportOf<Type extends Report['type']> = Extract<Report, { type: Type }>;

export function hearReports(run: RunState, { epoch, from, reports }: Reports): void {
  const child = epoch === run.epoch ? childNamed(run, from) : undefined;
  if (!child) return;
  if (child.kind === 'story') child.starting = false;
  for (const report of reports) hear(run, child, report);
}

/** Drops all that a child waits for, so that nothing more is granted to it. */
export function forgetRequests(run: RunState, child: Child): void {
  run.requests = run.requests.filter(({ owner }) => owner !== child.owner);
  withdrawAsks(run, ({ holds, story }) => {
    if (holds.kind === 'request') return holds.owner === child.owner;
    return holds.kind === 'budget' && child.kind === 'story' && story === child.story;
  });
  if (child.kind === 'story') withdrawFromMerge(run, child.story);
}

function hear(run: RunState, child: Child, report: Report): void {
  const story = child.kind === 'story' ? child.story : undefined;
  switch (report.type) {
    case 'want':
      return hearWant(run, child, report);
    case 'spent':
      return hearSpent(run, child, report);
    case 'step':
      if (story !== undefined) updateStory(run, story, { state: report.step, reason: undefined });
      return;
    case 'stories':
      return hearStories(run, child, report.seeds, report.replaces ?? false);
    case 'order':
      return hearOrder(run, report.waves);
    case 'landed':
      if (child.kind === 'merge') recordLanding(run, child, report.landing);
      return;
    case 'bounced':
      if (child.kind === 'merge') recordBounce(run, child, report.story, report.bounce);
      return;
    case 'action':
      if (story !== undefined)
        open(run, actionAsk({ id: report.id, text: report.text, story, raisedAt: run.now }));
      return;
    case 'notice':
      return notice(run, report.kind, report.text);
    case 'ended':
      return hearEnd(run, child, report);
  }
}

function hearWant(run: RunState, child: Child, { id, want }: ReportOf<'want'>): void {
  // Its cancellation is on its way.
  if (child.kind === 'story' && child.fate) return;
  const { owner } = child;
  const story = child.kind === 'story' ? child.story : undefined;
  run.requests.push({ owner, id, want });
  if (want.kind === 'ask') raiseAsk(run, want.question, { kind: 'request', owner, id }, story);
  else if (want.kind === 'move' && child.kind === 'merge') clearMove(run, child, { owner, id, want });
  else if (want.kind === 'landing' && story !== undefined) updateStory(run, story, { state: 'merging' });
}

function hearSpent(run: RunState, child: Child, { turn: id, usage, fault }: ReportOf<'spent'>): void {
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

function hearStories(run: RunState, child: Child, seeds: StorySeed[], replaces: boolean): void {
  if (child.kind === 'merge') return;
  const wave = child.kind === 'wave' ? child.wave : storyOf(run, child.story).wave;
  for (const row of replaces ? run.stories.values() : []) {
    if (row.wave !== wave || !isUnstarted(row)) continue;
    updateStory(run, row.id, {
      state: 'skipped',
      reason: 'Planned again before it started',
      selected: false,
    });
  }
  addStories(run, wave, seeds);
  reviseGraph(run);
}

/** Nothing has started while the order was worked out, so the waves are formed anew. */
function hearOrder(run: RunState, waves: WaveSeed[]): void {
  run.waves = run.waves.filter(({ starts }) => starts > 0);
  const kept = new Set(run.waves.map(({ name }) => name));
  const undecided = ({ id }: StorySeed): boolean => run.stories.get(id)?.state !== 'skipped';
  const formed = waves.filter(({ name }) => !kept.has(name));
  addWaves(
    run,
    formed.map((wave) => ({ ...wave, stories: wave.stories.filter(undecided) })),
  );
}

function hearEnd(run: RunState, child: Child, { outcome, usage }: ReportOf<'ended'>): void {
  if (usage)
    recordUsage(run, child.kind === 'story' ? child.story : undefined, usageSince(usage, child.usage));
  if (child.kind === 'story') endStory(run, child, outcome);
  else if (child.kind === 'wave') endWave(run, child.wave, outcome);
  else endMerge(run, child, outcome);
  forgetRequests(run, child);
  run.turns = run.turns.filter(({ owner }) => owner !== child.owner);
  run.children = run.children.filter((other) => other !== child);
}

function endStory(run: RunState, { story, fate }: StoryChild, outcome: Outcome): void {
  const row = storyOf(run, story);
  if (row.state === 'landed' || row.state === 'reverted') return;
  if (fate) updateStory(run, story, { reason: undefined, ...fate, endedAt: run.now });
  else if (outcome.kind === 'stranded') {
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
    updateStory(run, story, { state: 'parked', reason, endedAt: run.now });
  }
  reviseGraph(run);
}
