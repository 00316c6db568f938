// Getting a live run out of the way of a new one.
import { Refusal } from '../../domain/refusal.ts';
import { runHasEnded } from '../../domain/run-view-helpers.ts';
import { pollUntil } from '../../system/poll.ts';
import { ensureWorker } from '../../temporal/worker-process.ts';
import { newSignal, sendSignal } from '../signals/send-signal.ts';
import { onWorkflow, type RunConnection, type Say } from './connection.ts';
import { describeRun, type LiveRun } from './find-run.ts';
import { hasWorker, isForeign } from './has-worker.ts';

const STOP_TIMEOUT_MS = 45_000;

/** Ends a live run and keeps its work. One that cannot stop by itself is terminated. */
export async function stopAndWait(run: LiveRun, say: Say): Promise<void> {
  const { link } = run;
  say('Stopping the live run. Its work is kept.');
  await sendSignal(link, newSignal('stop', { now: true }));
  const canStop = !run.taskKeepsFailing && !(await isForeign(run));
  if (!canStop || !(await untilClosed(run, STOP_TIMEOUT_MS))) await terminate(link, link.project.workflowId);
}

/** Clears away a live run that cannot be joined. */
export async function endUnjoinable(run: LiveRun, say: Say): Promise<void> {
  if (await isForeign(run)) {
    if (await hasWorker(run)) throw heldElsewhere(run);
    say('Ending a run that another Tidemill home left open. Its saved work is kept.');
    return terminate(run.link, run.link.project.workflowId);
  }
  if (!runHasEnded(run.view)) say('Waiting for the last run to stop. `tidemill stop --now` hurries it.');
  await untilClosed(run, Infinity);
}

function untilClosed({ link, view }: LiveRun, withinMs: number): Promise<boolean | undefined> {
  const isClosed = async (): Promise<boolean> => {
    const run = await describeRun(link);
    if (!run?.live || run.view.epoch !== view.epoch) return true;
    await ensureWorker(link.project, link.server);
    return false;
  };
  return pollUntil(isClosed, { everyMs: 100, withinMs });
}

export async function terminate(link: RunConnection, workflowId: string): Promise<void> {
  await onWorkflow(link, (handle) => handle.terminate('A new run takes its place'), workflowId);
}

function heldElsewhere({ link, taskQueue }: LiveRun): Refusal {
  return new Refusal({
    cause: `Another Tidemill home has a live run on ${link.project.branch} (task queue ${taskQueue}).`,
    remedy: 'Set TIDEMILL_HOME to that home to attach, or end that run with `tidemill run --restart`.',
  });
}
