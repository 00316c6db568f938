import type { StoredStep } from '../../evidence/steps.ts';
import { nameOfStep, outcomeOfStep } from '../report/evidence.ts';
import { formatSpan } from '../report/format-values.ts';
import type { Report } from '../report/report.ts';
import type { Timeline, TimelineBar } from './types.ts';

/** One lane for each story, wave and the merge, with a bar for each step. */
export function timelineOf({ status: { view }, steps, now }: Report): Timeline {
  const end = view.endedAt ?? now;
  const lanes = new Map<string, Timeline['lanes'][number]>();
  for (const step of steps) {
    const place = laneOf(step);
    const key = JSON.stringify(place);
    const lane = lanes.get(key) ?? { ...place, bars: [] };
    lanes.set(key, lane);
    lane.bars.push({
      from: step.startedAt - view.startedAt,
      to: (step.endedAt ?? end) - view.startedAt,
      kind: kindOf(step),
      label: `${nameOfStep(step)}, ${formatSpan(step, end)}, ${outcomeOfStep(step)}`,
    });
  }
  return { length: Math.max(end - view.startedAt, 1), lanes: [...lanes.values()] };
}

function laneOf(step: StoredStep): { name: string; story?: string } {
  if (step.kind === 'proof' && step.of === 'merge') return { name: 'Merges' };
  if (step.story !== undefined) return { name: step.story, story: step.story };
  return { name: step.wave ? `Wave ${step.wave}` : 'Run' };
}

function kindOf(step: StoredStep): TimelineBar['kind'] {
  if (step.rejection) return 'failed';
  if (step.kind === 'proof') return step.of === 'merge' ? 'merging' : 'checking';
  if (['plan', 'decompose', 'diagnose'].includes(step.role)) return 'planning';
  return ['implement', 'resolve'].includes(step.role) ? 'implementing' : 'judging';
}
