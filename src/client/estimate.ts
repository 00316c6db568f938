import type { RunView } from '../domain/run-view.ts';
import { addUsage, NO_USAGE } from '../domain/usage.ts';
import { REVISIONS_WAVE } from '../domain/workflow-messages.ts';
import { listStoredRuns } from '../evidence/stored-runs.ts';
import type { Project } from '../system/home-layout.ts';

export interface Estimate {
  calls: number;
  /** Null if any earlier call's cost was not reported. */
  costUsd: number | null;
  ms: number;
  /** What it rests on. */
  basis: { runs: number; stories: number };
}

const LATEST_RUNS = 10;

/** Scales all that the latest runs used, on reviews and failed stories too, by the stories that they landed. */
export async function estimateFor(project: Project, stories: number): Promise<Estimate | undefined> {
  const views = (await listStoredRuns(project)).flatMap(({ finalView }) => finalView ?? []);
  const runs = views.filter((view) => landedBy(view) > 0).slice(0, LATEST_RUNS);
  if (runs.length === 0) return undefined;
  const sum = (amountOf: (view: RunView) => number): number =>
    runs.reduce((total, view) => total + amountOf(view), 0);
  const scale = stories / sum(landedBy);
  const { calls, costUsd, unpricedCalls } = runs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  return {
    calls: Math.round(calls * scale),
    costUsd: costUsd === null || unpricedCalls > 0 ? null : costUsd * scale,
    ms: Math.round(
      sum(({ startedAt, endedAt = startedAt, waited = 0 }) => endedAt - startedAt - waited) * scale,
    ),
    basis: { runs: runs.length, stories: sum(landedBy) },
  };
}

function landedBy({ stories }: RunView): number {
  return stories.filter(
    ({ state, calls, wave }) => state === 'landed' && calls > 0 && wave !== REVISIONS_WAVE,
  ).length;
}
