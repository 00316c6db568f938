import type { Headline } from '../memo.ts';
import { childId } from '../protocol.ts';
import { oneLine } from '../text.ts';
import type { Ask, PauseView, RunView, StoryView, WaveView } from '../view.ts';
import { withdrawAsks } from './asks.ts';
import { notice, type OpenAsk, type Outage, type Row, type RunState, type Wave } from './state.ts';
import { updateStory } from './stories.ts';

/** Gives every story its last word, and the run its exit code. */
export function conclude(run: RunState): RunView {
  withdrawAsks(run, ({ kind }) => kind !== 'action');
  const failed = run.waves.find(({ state }) => state === 'failed');
  const reason = run.windingDown ?? (failed && `Wave ${failed.name}: ${failed.reason ?? 'failed'}`);
  for (const row of run.stories.values()) {
    if (row.state === 'waiting') updateStory(run, row.id, { reason: `Not started. ${reason ?? ''}`.trim() });
    for (const text of row.guidance ?? [])
      notice(run, 'warning', `No agent call of ${row.id} was left to get this advice: ${oneLine(text)}`);
  }
  const stories = [...run.stories.values()];
  const delivered = stories.every(
    ({ selected, state }) => !selected || state === 'landed' || state === 'reverted',
  );
  const stopped = run.phase === 'stopping';
  return {
    ...headline(run),
    phase: stopped ? 'stopped' : 'finished',
    exitCode: stopped ? 3 : delivered && reason === undefined ? 0 : 1,
    reason,
    endedAt: run.now,
    pauses: [],
    stories: stories.map(storyView),
    waves: run.waves.map(waveView),
    asks: run.asks.map(askView),
    decisions: run.decisions,
    notices: run.notices,
  };
}

export function headline(run: RunState): Headline {
  const { epoch, rules, phase, startedAt, tips, usage, budget } = run;
  const children = run.children.map(({ owner }) => childId(run.runId, epoch, owner));
  const pauses = run.outages.flatMap((outage) => pauseView(outage, run.now));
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
  };
}

export function storyView(row: Row): StoryView {
  const { id, wave, dependsOn, state, reason, attempts, selected, spent, startedAt, endedAt, commit } = row;
  const { calls, usd: costUsd } = spent;
  return {
    id,
    wave,
    dependsOn,
    state,
    reason,
    attempts,
    selected,
    calls,
    costUsd,
    startedAt,
    endedAt,
    commit,
    host: row.host,
  };
}

export function waveView({ name, state, reason }: Wave): WaveView {
  return { name, state, reason };
}

export function askView({ holds, ...ask }: OpenAsk): Ask {
  return ask;
}

function pauseView({ provider, fault, wait }: Outage, now: number): PauseView[] {
  if (wait.for === 'probe' && wait.until <= now) return [];
  return [
    {
      provider,
      kind: fault.kind,
      message: fault.message,
      until: wait.for === 'reset' ? wait.until : undefined,
    },
  ];
}
