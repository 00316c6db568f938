import { metricMeter } from '@temporalio/workflow';
import { requestsFor, type RunState } from '../../domain/run/state.ts';

const GAUGES: Record<string, [description: string, read: (run: RunState) => number | null]> = {
  slots: ['Agent calls that may run at once', (run) => run.policy.concurrency],
  slots_busy: ['Agent calls under way', (run) => run.turns.length],
  merges_waiting: ['Stories that wait to land', (run) => requestsFor(run, 'landing').length],
  stories_landed: ['Stories that this run has landed', countLanded],
  asks_open: ['Asks that wait for a person', (run) => run.asks.length],
  agent_calls: ['Agent calls that this run has made', (run) => run.usage.calls],
  cost_usd: ['What this run has cost, as far as agents report it', (run) => run.usage.costUsd],
};

/** The run's own metrics. They are gauges of its state, so a crash or a replay can count nothing twice. */
export class Gauges {
  private readonly gauges = Object.entries(GAUGES).map(([name, [description, read]]) => ({
    gauge: metricMeter.createGauge(`tidemill_${name}`, 'float', undefined, description),
    read,
  }));

  /** Sets them all each time, since a worker that has just started has none. */
  show(run: RunState): void {
    for (const { gauge, read } of this.gauges) gauge.set(read(run) ?? 0);
  }
}

function countLanded(run: RunState): number {
  let landed = 0;
  for (const { selected, state } of run.stories.values()) if (selected && state === 'landed') landed++;
  return landed;
}
