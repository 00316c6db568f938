import { viewFromMemo } from '../domain/memo.ts';
import { isLiveStatus } from '../domain/protocol.ts';
import type { RunView } from '../domain/view.ts';
import type { Project } from '../home/layout.ts';
import { findServer } from '../services/server.ts';
import { findWorker } from '../services/worker-process.ts';
import { describe, type Description, glance } from './description.ts';
import { type Link, linkTo, openLink } from './link.ts';
import { cutShort, hasEnded, openingView } from './outcome.ts';
import { listKeptRuns } from './receipts.ts';
import { refuseIfElsewhere } from './whereabouts.ts';

export type Run = LiveRun | EndedRun;

export interface LiveRun {
  live: true;
  view: RunView;
  link: Link;
  taskQueue: string;
  /** Whether its workflow task fails again and again, which Temporal shows as running. */
  wedged: boolean;
}

export interface EndedRun {
  live: false;
  view: RunView;
}

const WEDGED_AFTER_ATTEMPTS = 4;

/** The project's current or last run. It starts the server only when nothing else can tell how that stands. */
export async function findRun(project: Project): Promise<Run | undefined> {
  const [[last], server, worker] = await Promise.all([
    listKeptRuns(project),
    findServer(project.home),
    findWorker(project),
  ]);
  const ended: EndedRun | undefined = last?.receipt && { live: false, view: last.receipt };
  if (ended && !(server && worker)) return ended;
  if (!last && !server) return undefined;
  if (!server) await refuseIfElsewhere(project, server);
  const run =
    (server && (await glanceAtRun(linkTo(project, server)))) ?? (await describeRun(await openLink(project)));
  await refuseIfElsewhere(project, server, run?.view.epoch);
  // The receipt also has the actions that were confirmed after the run had closed.
  return !run || (!run.live && run.view.epoch === ended?.view.epoch) ? ended : run;
}

/** The latest run that Temporal has under the project's workflow id. */
export async function describeRun(link: Link): Promise<Run | undefined> {
  const description = await describe(link);
  return description && runOf(link, description);
}

async function glanceAtRun(link: Link): Promise<Run | undefined> {
  const description = await glance(link);
  return description && runOf(link, description);
}

function runOf(link: Link, description: Description): Run {
  const { status, epoch, memo, taskQueue, startedAt, closedAt = Date.now(), taskAttempt } = description;
  const view = viewFromMemo(memo) ?? openingView(epoch, startedAt);
  if (isLiveStatus(status))
    return { live: true, view, link, taskQueue, wedged: taskAttempt >= WEDGED_AFTER_ATTEMPTS };
  return { live: false, view: hasEnded(view) ? view : cutShort(view, status, closedAt) };
}
