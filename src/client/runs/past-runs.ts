import { existsSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine } from '../../domain/text.ts';
import { readStorySteps } from '../../evidence/steps.ts';
import { listStoredRuns, rulesOfRun } from '../../evidence/stored-runs.ts';
import type { Project } from '../../system/home-layout.ts';
import type { openConnection } from './connection.ts';
import { findRun, type Run } from './find-run.ts';
import { readStatus, type Status } from './read-status.ts';
import { storyIn } from './stories.ts';

export interface StoryHistory {
  run: Run;
  status: Status;
  /** The current or last run, which `run` need not be. */
  latest: Run;
}

/** The current or last run, and then the earlier ones, newest first. */
export async function listRuns(project: Project, connect?: typeof openConnection): Promise<Run[]> {
  const latest = await findRun(project, connect);
  const earlier = (await listStoredRuns(project)).flatMap(({ epoch, finalView }): Run[] =>
    finalView && epoch !== latest?.view.epoch ? [{ live: false, view: finalView }] : [],
  );
  return latest ? [latest, ...earlier] : earlier;
}

/** Of `listRuns`: the one whose id starts like this, or with no id the current or last one that did something. */
export function chooseRun(project: Project, runs: Run[], id = ''): Run {
  const matches = runs.filter(({ view }) => view.epoch.startsWith(id));
  const [run, ...earlier] = matches;
  if (run && !id) return lastThatWorked(run, earlier);
  if (run && earlier.length === 0) return run;
  if (!id) throw noRunYet(project);
  const cause = `${run ? 'More than one run has' : 'No run has'} an id that starts with "${oneLine(id)}".`;
  throw new Refusal({ cause, remedy: '`tidemill report --list` shows the ids.' });
}

/** The latest run in which the story did something, or else the latest that knows of it. */
export async function findStory(project: Project, id: string, known?: Run[]): Promise<StoryHistory> {
  const runs = known ?? (await listRuns(project));
  const [latest] = runs;
  if (!latest) throw noRunYet(project);
  const knowing = runs.filter(({ view }) => view.stories.some((story) => story.id === id));
  if (knowing.length === 0) storyIn(latest.view, id);
  const run = (await firstWithSteps(project, knowing, id)) ?? knowing[0] ?? latest;
  return { run, status: await readStatus(project, run), latest };
}

/** A command that goes on with a story of the last run means that run's backlog, which need not be the usual one. */
export async function backlogOfLastRun(
  project: Project,
  last: Run | undefined,
): Promise<{ file?: string; format?: string }> {
  const backlog = last && (await rulesOfRun(project, last.view))?.backlog;
  const file = backlog?.stories.length ? path.resolve(project.root, backlog.path) : undefined;
  return file && existsSync(file) ? { file, format: backlog?.format } : {};
}

/** A `run` that finds nothing to do must not hide the report of the one before. Actions stay as they are now. */
function lastThatWorked(run: Run, [before, ...earlier]: Run[]): Run {
  const { phase, usage, asks, decisions } = run.view;
  const standing = ({ view: { exitCode, tips, stories } }: Run): string =>
    JSON.stringify([exitCode, tips, stories.map(({ id, state }) => `${id} ${state}`).sort()]);
  if (!before || phase !== 'finished' || usage.calls > 0 || standing(run) !== standing(before)) return run;
  const { view } = lastThatWorked(before, earlier);
  const droppedDecisions = (view.droppedDecisions ?? 0) + (run.view.droppedDecisions ?? 0) || undefined;
  return {
    live: false,
    view: { ...view, asks, decisions: [...view.decisions, ...decisions], droppedDecisions },
  };
}

async function firstWithSteps(project: Project, runs: Run[], id: string): Promise<Run | undefined> {
  for (const run of runs) if ((await readStorySteps(project, run.view.epoch, id)).length > 0) return run;
  return undefined;
}

export function noRunYet({ branch }: Project): Refusal {
  return new Refusal({ cause: `No run yet on ${branch}.`, remedy: '`tidemill run` starts one.' });
}
