import { viewFromMemo } from '../../domain/run-memo.ts';
import { cutShort, openingView, runHasEnded } from '../../domain/run-view-helpers.ts';
import type { RunView } from '../../domain/run-view.ts';
import { isLiveStatus } from '../../domain/workflow-messages.ts';
import { listStoredRuns } from '../../evidence/stored-runs.ts';
import type { Project } from '../../system/home-layout.ts';
import { findServer } from '../../temporal/server.ts';
import { findWorker } from '../../temporal/worker-process.ts';
import { connectionTo, openConnection, type RunConnection } from './connection.ts';
import { describeOverHttp, describeRunWorkflow, type Description } from './describe-workflow.ts';
import { refuseIfElsewhere } from './refuse-other-server.ts';

export type Run = LiveRun | EndedRun;

export interface LiveRun {
  live: true;
  view: RunView;
  link: RunConnection;
  taskQueue: string;
  /** Whether its workflow task fails again and again, which Temporal shows as running. */
  taskKeepsFailing: boolean;
}

export interface EndedRun {
  live: false;
  view: RunView;
}

const FAILING_FROM_ATTEMPT = 4;

/** The project's current or last run. It starts the server only when nothing else can tell how that stands. */
export async function findRun(project: Project, connect = openConnection): Promise<Run | undefined> {
  const [[last], server, worker] = await Promise.all([
    listStoredRuns(project),
    findServer(project.home),
    findWorker(project),
  ]);
  const ended: EndedRun | undefined = last?.finalView && { live: false, view: last.finalView };
  if (ended && !(server && worker)) return ended;
  if (!last && !server) return undefined;
  if (!server) await refuseIfElsewhere(project, server);
  const run =
    (server && (await describeRunOverHttp(connectionTo(project, server)))) ??
    (await describeRun(await connect(project)));
  await refuseIfElsewhere(project, server, run?.view.epoch);
  // The stored view also has the actions that were confirmed after the run had closed.
  return !run || (!run.live && run.view.epoch === ended?.view.epoch) ? ended : run;
}

/** The latest run that Temporal has under the project's workflow id. */
export async function describeRun(link: RunConnection): Promise<Run | undefined> {
  const description = await describeRunWorkflow(link);
  return description && runOf(link, description);
}

async function describeRunOverHttp(link: RunConnection): Promise<Run | undefined> {
  const description = await describeOverHttp(link);
  return description && runOf(link, description);
}

function runOf(link: RunConnection, description: Description): Run {
  const { status, epoch, memo, taskQueue, startedAt, closedAt = Date.now(), taskAttempt } = description;
  const view = viewFromMemo(memo) ?? openingView(epoch, startedAt);
  if (isLiveStatus(status))
    return { live: true, view, link, taskQueue, taskKeepsFailing: taskAttempt >= FAILING_FROM_ATTEMPT };
  return { live: false, view: runHasEnded(view) ? view : cutShort(view, status, closedAt) };
}
