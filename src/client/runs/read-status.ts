import path from 'node:path';
import type { Rules } from '../../domain/rules.ts';
import { runHasEnded } from '../../domain/run-view-helpers.ts';
import type { RunPhase, RunView } from '../../domain/run-view.ts';
import type { FiledStory } from '../../domain/story.ts';
import { rulesOfRun, storiesOfRun } from '../../evidence/stored-runs.ts';
import { NEWER_STATE } from '../../scheduler/carried-state.ts';
import { changedSources } from '../../settings/rules/stored-rules.ts';
import type { Project } from '../../system/home-layout.ts';
import { findServer, type Server } from '../../temporal/server.ts';
import { workerWarnings } from '../../temporal/worker-lease.ts';
import { findWorker } from '../../temporal/worker-process.ts';
import type { CommandRun } from '../logs/command-runs.ts';
import { lastTaskFailure } from './describe-workflow.ts';
import type { LiveRun, Run } from './find-run.ts';
import { hasWorker } from './has-worker.ts';
import { commandsOnBase, storiesWithWaits } from './waits.ts';

/** An `interrupted` run is open in Temporal, with no worker to carry it on. */
export type ShownPhase = Exclude<RunPhase, 'opening'> | 'interrupted';

/** A run's view, joined with what this machine knows about it. */
export interface Status {
  project: Project;
  view: RunView;
  state: ShownPhase;
  /** Absent until the run has named them, and for a run of another home. */
  rules: Rules | undefined;
  stories: Map<string, FiledStory>;
  /** While it opens, and when it has just done so: the commands that have started on the base. */
  onBase: CommandRun[];
  services: Services;
  /** What is amiss with a live run, each with its remedy. */
  warnings: string[];
}

export interface Services {
  worker: { pid: number } | undefined;
  server: Server | undefined;
}

/** `earlier` saves reading the same rules again. */
export async function readStatus(project: Project, run: Run, earlier?: Status): Promise<Status> {
  const { view } = run;
  const rules = earlier?.view.rules === view.rules ? earlier.rules : await rulesOfRun(project, view);
  const [state, stories, onBase, services, warnings] = await Promise.all([
    stateOf(run),
    storiesOfRun(project, view, rules),
    [view, earlier?.view].some((each) => each?.phase === 'opening') ? commandsOnBase(project, view) : [],
    findServices(project),
    warningsAbout(run, project, rules),
  ]);
  const rows = runHasEnded(view) ? view.stories : await storiesWithWaits({ project, view, rules, stories });
  return {
    project,
    view: inBacklogOrder({ ...view, stories: rows }, rules),
    state,
    rules,
    stories,
    onBase,
    services,
    warnings,
  };
}

export async function findServices(project: Project): Promise<Services> {
  const [worker, server] = await Promise.all([findWorker(project), findServer(project.home)]);
  return { worker, server };
}

export async function stateOf(run: Run): Promise<ShownPhase> {
  if (run.live && !runHasEnded(run.view) && !(await hasWorker(run))) return 'interrupted';
  return run.view.phase === 'opening' ? 'running' : run.view.phase;
}

/** The run holds its stories by wave. Those that it made come last. */
function inBacklogOrder(view: RunView, rules?: Rules): RunView {
  const places = new Map(rules?.backlog.stories.map(({ id }, index) => [id, index]));
  const placeOf = ({ id }: { id: string }): number => places.get(id) ?? places.size;
  return { ...view, stories: view.stories.toSorted((a, b) => placeOf(a) - placeOf(b)) };
}

async function warningsAbout(run: Run, project: Project, rules?: Rules): Promise<string[]> {
  if (!run.live) return [];
  const changed = rules ? await changedSources(rules) : [];
  const names = changed.map((file) => path.relative(project.root, path.resolve(project.root, file)));
  return [
    names.length > 0 &&
      `${names.join(', ')} changed after this run started, and the change is not part of it. ` +
        '`tidemill refresh` brings in the backlog, and `tidemill run --restart` the rest.',
    run.taskKeepsFailing && (await adviceOnFailingTask(run)),
    ...(await workerWarnings(project)),
  ].filter((warning) => warning !== false);
}

async function adviceOnFailingTask({ link }: LiveRun): Promise<string> {
  const failure = await lastTaskFailure(link).catch(() => undefined);
  if (failure?.startsWith(NEWER_STATE))
    return `${failure} Then \`tidemill down\` and \`tidemill run\` go on with it.`;
  return (
    "The run's workflow fails at the same point again and again; the Web UI shows why. " +
    '`tidemill run --restart` starts a new run from the saved work.'
  );
}
