import type { Client } from '@temporalio/client';
import { viewFromMemo } from '../domain/memo.ts';
import type { RunView } from '../domain/view.ts';
import type { Project } from '../home/layout.ts';
import { connect } from '../services/connection.ts';
import { openHome } from '../services/home.ts';
import { ensureServer, findServer, type Server } from '../services/server.ts';
import { tendingServer } from '../services/tending.ts';
import { findWorker } from '../services/worker-process.ts';
import { cutShort, hasEnded, openingView } from './outcome.ts';
import { listKeptRuns } from './receipts.ts';

/** A project, with a connection to the server that has its runs. */
export interface Link {
  project: Project;
  server: Server;
  client: Client;
}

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

const CALL_DEADLINE_MS = 15_000;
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
  const run = await describeRun(await openLink(project));
  // The receipt also has the actions that were confirmed after the run had closed.
  return !run || (!run.live && run.view.epoch === ended?.view.epoch) ? ended : run;
}

export async function openLink(project: Project): Promise<Link> {
  // The client takes a good part of a second to load, which is best spent while the server starts.
  const [server] = await Promise.all([
    openHome().then(ensureServer),
    import('../services/temporal-client.ts'),
  ]);
  return { project, server, client: await connect(server) };
}

/** The latest run that Temporal has under the project's workflow id. It needs no worker. */
export async function describeRun(link: Link): Promise<Run | undefined> {
  const handle = link.client.workflow.getHandle(link.project.workflowId);
  const description = await unlessGone(promptly(link, () => handle.describe()));
  if (!description) return undefined;
  const { status, memo, raw, runId, startTime, closeTime, taskQueue } = description;
  const epoch = raw.workflowExecutionInfo?.firstRunId || runId;
  const view = viewFromMemo(memo ?? {}) ?? openingView(epoch, startTime.getTime());
  if (status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW') {
    const wedged = (raw.pendingWorkflowTask?.attempt ?? 0) >= WEDGED_AFTER_ATTEMPTS;
    return { live: true, view, link, taskQueue, wedged };
  }
  const closedAt = closeTime?.getTime() ?? Date.now();
  return { live: false, view: hasEnded(view) ? view : cutShort(view, status.name, closedAt) };
}

/** Bounds the calls to Temporal that `call` makes. If the home's server dies under them, they go to the next one. */
export function promptly<T>({ client, project, server }: Link, call: () => Promise<T>): Promise<T> {
  const answer = client.withDeadline(Date.now() + CALL_DEADLINE_MS, call);
  return server.pid === null ? answer : tendingServer(project.home, answer);
}

/** Gives undefined if the call's workflow does not exist or, for a signal, has closed. */
export async function unlessGone<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowNotFoundError') return undefined;
    throw error;
  }
}
