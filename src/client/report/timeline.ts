import { oneLine } from '../../domain/text.ts';
import type { StoredStep } from '../../evidence/steps.ts';
import { nameOfStep, outcomeOfStep } from './evidence.ts';
import { formatDuration, formatSpan } from './format-values.ts';
import { type Markup, markup } from './html-template.ts';
import type { Report } from './report.ts';

const LABEL_WIDTH = 130;
const PLOT_WIDTH = 800;
const MARGIN = 40;
const ROW = 22;
const TICKS = 5;
const KEYS = ['planning', 'implementing', 'checking', 'judging', 'merging', 'failed'];

/** One lane for each story, wave and the merge, with a bar for each step. */
export function drawTimeline({ status: { view }, steps, now }: Report): Markup | undefined {
  if (steps.length === 0) return undefined;
  const end = view.endedAt ?? now;
  const length = Math.max(end - view.startedAt, 1);
  const x = (at: number): number => LABEL_WIDTH + ((at - view.startedAt) / length) * PLOT_WIDTH;
  const lanes = [...new Set(steps.map(laneOf))];
  const height = (lanes.length + 1) * ROW;

  const ticks = Array.from({ length: TICKS + 1 }, (_, i) => {
    const elapsed = (length * i) / TICKS;
    const at = x(view.startedAt + elapsed);
    return markup`<line x1="${at}" x2="${at}" y1="${ROW - 4}" y2="${height}"/><text x="${at}" y="12" text-anchor="middle">${formatDuration(elapsed)}</text>`;
  });
  const labels = lanes.map((lane, i) => markup`<text y="${(i + 1) * ROW + 13}">${oneLine(lane, 18)}</text>`);
  const bars = steps.map((step) => {
    const width = Math.max(x(step.endedAt ?? end) - x(step.startedAt) - 1, 2);
    const y = (lanes.indexOf(laneOf(step)) + 1) * ROW + 1;
    const title = `${laneOf(step)}: ${nameOfStep(step)}, ${formatSpan(step, end)}, ${outcomeOfStep(step)}`;
    return markup`<rect class="${keyOf(step)}" x="${x(step.startedAt)}" y="${y}" width="${width}" height="16" rx="2"><title>${title}</title></rect>\n`;
  });
  const legend = KEYS.map((key) => markup`<span class="key ${key}">${key}</span>`);
  return markup`<p>${legend}</p><svg role="img" aria-label="Timeline" width="${LABEL_WIDTH + PLOT_WIDTH + MARGIN}" height="${height}">${ticks}${labels}${bars}</svg>`;
}

function laneOf(step: StoredStep): string {
  if (step.kind === 'proof' && step.of === 'merge') return 'merges';
  return step.story ?? (step.wave ? `wave ${step.wave}` : 'run');
}

function keyOf(step: StoredStep): string {
  if (step.rejection) return 'failed';
  if (step.kind === 'proof') return step.of === 'merge' ? 'merging' : 'checking';
  if (['plan', 'decompose', 'diagnose'].includes(step.role)) return 'planning';
  return ['implement', 'resolve'].includes(step.role) ? 'implementing' : 'judging';
}
