import type { PlannedStory, Plans } from '../../client/plan.ts';
import { formatCost, formatDuration, indent } from '../../client/report/format-values.ts';
import type { Status } from '../../client/runs/read-status.ts';
import type { Estimate } from '../../client/stats.ts';
import { count, oneLine, paragraphs } from '../../domain/text.ts';
import { suggestionLines } from './columns.ts';
import { conditions, headline } from './status.ts';

/** What `plan` ends with. */
export function plansText(status: Status, { stories, estimate }: Plans): string {
  const hasEnded = status.view.endedAt !== undefined;
  const run = { command: 'tidemill run', effect: 'implements these plans' };
  return paragraphs(
    ...stories.map(planLines),
    [headline(status, Date.now()), ...conditions(status)],
    stories.length > 0 ? [estimateLine(estimate)] : [],
    hasEnded && stories.length > 0 ? ['Next:', ...suggestionLines([run])] : [],
  );
}

function planLines({ story, title, plan, state, reason }: PlannedStory): string[] {
  const heading = `${oneLine(story)}: ${oneLine(title, 100)}`;
  const isHeld = ['parked', 'blocked', 'skipped'].includes(state);
  if (isHeld) return [heading, indent(`It is ${state}. ${oneLine(reason ?? '', 600)}`)];
  if (!plan) return [heading, indent('No new plan: work on it has begun, or it goes on without one.')];
  // A planner's own list is part of its plan's text.
  const isListed = plan.paths.length > 0 && plan.paths.every((file) => plan.text.includes(file));
  return [
    heading,
    indent(plan.text),
    ...(isListed ? [] : [indent(`Files: ${plan.paths.join(', ') || 'none named'}`)]),
  ];
}

function estimateLine(estimate: Estimate | undefined): string {
  if (!estimate) return 'No estimate of calls, cost or time: no earlier run has landed a story here.';
  const { calls, costUsd, ms, basis } = estimate;
  const cost = costUsd === null ? 'cost unknown' : formatCost({ calls: 1, costUsd });
  const source = `${count(basis.stories, 'story', 'stories')} landed in ${count(basis.runs, 'earlier run')}`;
  return `Estimate: about ${count(calls, 'agent call')}, ${cost} and ${formatDuration(ms)}, going by ${source}.`;
}
