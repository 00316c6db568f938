// A run, reduced to what statistics need.
import type { RunView, StoryView } from '../domain/run-view.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { REVISIONS_WAVE } from '../domain/workflow-messages.ts';
import { readJson, writeJson } from '../system/files.ts';
import { figuresFile, type Project } from '../system/home-layout.ts';
import {
  attemptsIn,
  type CallFigures,
  callFigures,
  type CheckFigures,
  checkFigures,
  promptBytesIn,
  type RejectionFigures,
  rejectionFigures,
} from './step-figures.ts';
import { isCall, isMerged, readSteps, type StepsByRevision, stepsByStory } from './steps.ts';
import { rulesOfRun, storiesOfRun, type StoredRun } from './stored-runs.ts';

/** `clean` removes the steps that it is made from, so a later version must migrate it. */
export interface RunFigures {
  version: 1;
  /** False if an earlier release cleaned the steps away. Then only `usage` and the stories' outcomes are known. */
  hasSteps: boolean;
  usage: Usage;
  promptBytes?: number | null;
  stories: StoryFigures[];
  calls: CallFigures[];
  rejections: RejectionFigures[];
  checks: CheckFigures[];
}

export type StoryOutcome = 'landed' | 'parked' | 'skipped' | 'unfinished';

/** What one run did to one story. */
export interface StoryFigures {
  id: string;
  /** Absent while the run is open. */
  backlog?: string;
  /** Absent if the run only revised or reverted it. */
  work?: { outcome: StoryOutcome; attempts: number; by: Pick<CallFigures, 'agent' | 'role'>[] };
  revised: boolean;
  reverted: boolean;
}

/** Those of a run that has ended are worked out once, and kept. */
export async function readFigures(project: Project, { epoch, finalView }: StoredRun): Promise<RunFigures> {
  const file = figuresFile(project, epoch);
  const kept = finalView && (await readJson<RunFigures>(file));
  if (kept) return kept;
  const steps = await readSteps(project, epoch);
  const calls = callFigures(steps);
  const byStory = stepsByStory(steps);
  const figures: RunFigures = {
    version: 1,
    hasSteps: steps.length > 0 || !finalView?.usage.calls,
    usage: finalView?.usage ?? calls.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    promptBytes: promptBytesIn(steps),
    stories: finalView ? await storiesOfEnded(project, finalView, byStory) : storiesOfOpen(byStory),
    calls,
    rejections: rejectionFigures(steps),
    checks: checkFigures(steps),
  };
  // A full disk must not hide the statistics, or keep `clean` from making room.
  if (finalView) await writeJson(file, figures).catch(() => undefined);
  return figures;
}

async function storiesOfEnded(
  project: Project,
  view: RunView,
  byStory: Map<string, StepsByRevision>,
): Promise<StoryFigures[]> {
  const rules = await rulesOfRun(project, view);
  const filed = await storiesOfRun(project, view, rules);
  const started = view.stories.filter(({ id, startedAt }) => startedAt !== undefined || byStory.has(id));
  return started.map((row) => {
    const steps = byStory.get(row.id);
    const story = { id: row.id, backlog: filed.get(row.id)?.backlog, revised: isRevised(steps) };
    if (rules?.task.kind === 'revert') return { ...story, reverted: row.state === 'reverted' };
    const isOnlyRevised = steps ? !steps.has(undefined) : row.wave === REVISIONS_WAVE;
    const work = isOnlyRevised ? undefined : workOf(outcomeOf(row), steps, row.attempts);
    return { ...story, work, reverted: false };
  });
}

/** Only Temporal has an open run's view, so its steps must tell. A revert makes no call. */
function storiesOfOpen(byStory: Map<string, StepsByRevision>): StoryFigures[] {
  return [...byStory].map(([id, steps]) => {
    const own = steps.get(undefined) ?? [];
    const isWorkedOn = own.some(({ story }) => story === id);
    const work = isWorkedOn ? workOf(own.some(isMerged) ? 'landed' : 'unfinished', steps, 0) : undefined;
    return { id, work, revised: isRevised(steps), reverted: false };
  });
}

/** The view's count of attempts includes those of revisions, so the steps are believed first. */
function workOf(
  outcome: StoryOutcome,
  steps: StepsByRevision | undefined,
  attemptsInView: number,
): StoryFigures['work'] {
  const own = steps?.get(undefined);
  if (!own) return { outcome, attempts: attemptsInView, by: [] };
  // An agent whose provider was down has had no part in the story.
  const calls = own.filter(isCall).filter(({ ending }) => ending !== 'fault');
  const by = callFigures(calls).map(({ agent, role }) => ({ agent, role }));
  return { outcome, attempts: attemptsIn(calls), by };
}

function outcomeOf({ state, revising }: StoryView): StoryOutcome {
  if (revising) return 'landed';
  return state === 'landed' || state === 'parked' || state === 'skipped' ? state : 'unfinished';
}

function isRevised(steps: StepsByRevision | undefined): boolean {
  return [...(steps ?? [])].some(([revision, own]) => revision !== undefined && own.some(isMerged));
}
