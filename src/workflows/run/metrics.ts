import type { MetricGauge } from '@temporalio/common';
import { metricMeter, workflowInfo } from '@temporalio/workflow';
import { countLanded } from '../../domain/run-view-helpers.ts';
import { listedAsks } from '../../scheduler/asks.ts';
import { requestsFor } from '../../scheduler/requests.ts';
import type { RunState } from '../../scheduler/run-state.ts';

const GAUGES: Record<string, [description: string, read: (run: RunState) => number | null]> = {
  slots: ['Agent calls that may run at once', (run) => run.policy.concurrency],
  slots_busy: ['Agent calls under way', (run) => run.turns.length],
  merges_waiting: ['Stories that wait to land', (run) => requestsFor(run, 'landing').length],
  stories_landed: [
    'Stories that this run has landed',
    (run) => countLanded([...run.stories.values()]).landed,
  ],
  asks_open: ['Asks that wait for a person', (run) => listedAsks(run).length],
  agent_calls: ['Agent calls that this run has made', (run) => run.usage.calls],
  cost_usd: ['What this run has cost, as far as agents report it', (run) => run.usage.costUsd],
};

/** The run's own metrics. They are gauges of its state, so a crash or a replay can count nothing twice. */
export class Gauges {
  private readonly gauges = Object.entries(GAUGES).map(([name, [description, read]]) => ({
    gauge: metricMeter.createGauge(`tidemill_${name}`, 'float', undefined, description),
    read,
  }));
  private readonly shown = new Map<MetricGauge, number>();

  /** The SDK copies the whole memo with each value that is set, so this sets as few as it can. */
  show(run: RunState): void {
    // What is set in a replay reaches no worker, and must not count as shown.
    if (!run.policy.hasMetrics || workflowInfo().unsafe.isReplaying) return;
    for (const { gauge, read } of this.gauges) {
      const value = read(run) ?? 0;
      if (this.shown.get(gauge) !== value) gauge.set(value);
      this.shown.set(gauge, value);
    }
  }
}
