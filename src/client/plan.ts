import { backlogTaskOf, type Task, WHOLE_BACKLOG } from '../domain/rules.ts';
import type { StoryView } from '../domain/run-view.ts';
import { recordsOf } from '../repository/records/open.ts';
import { readPlan } from '../repository/records/plans.ts';
import { type RunRequest, type RunStart, type StartListener, startRun } from './run.ts';
import type { Status } from './runs/read-status.ts';
import { type Estimate, estimateFor, readStats } from './stats.ts';

export interface PlannedStory {
  story: string;
  title: string;
  /** Absent if it was not planned: see its state and reason. */
  plan?: { text: string; paths: string[]; changesTests: { file: string; why: string }[] };
  state: StoryView['state'];
  reason?: string;
}

export interface Plans {
  stories: PlannedStory[];
  /** For implementing them. Absent if no earlier run has landed a story. */
  estimate?: Estimate;
}

const PLANNING: Task = { ...WHOLE_BACKLOG, plan: 'only' };

/** Starts a run that only plans, or has the live run plan its stories now. */
export function startPlanning(request: Omit<RunRequest, 'task'>, listener: StartListener): Promise<RunStart> {
  return startRun({ ...request, task: PLANNING }, listener);
}

/** Whether a run that also implements has planned all that it can. One that only plans ends by itself. */
export function hasPlannedAhead({ view, rules }: Status): boolean {
  return view.unplanned === 0 && backlogTaskOf(rules)?.plan === 'ahead';
}

/** The plans of the run's stories that are still to do. */
export async function readPlans({ project, view, stories }: Status): Promise<Plans> {
  const records = await recordsOf(project);
  const planned: PlannedStory[] = [];
  for (const { id, selected, state, reason, revising } of view.stories) {
    const story = stories.get(id);
    if (!story || !selected || revising || state === 'landed') continue;
    const kept = await readPlan(records, story);
    const plan = kept && { text: kept.summary, paths: kept.paths, changesTests: kept.changesTests };
    planned.push({ story: id, title: story.title, plan, state, reason });
  }
  const toDo = planned.filter(({ state }) => state !== 'skipped');
  return { stories: planned, estimate: estimateFor(await readStats(project), toDo.length) };
}
