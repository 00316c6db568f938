import { taskQueueOf } from '../../system/home.ts';
import { pollersOf } from '../../temporal/pollers.ts';
import { findWorker } from '../../temporal/worker-process.ts';
import { callTemporal } from './connection.ts';
import type { LiveRun } from './find-run.ts';

// A poll lasts a minute.
const POLLER_SILENCE_MS = 90_000;

/** Whether some worker carries the run on. */
export async function hasWorker(run: LiveRun): Promise<boolean> {
  const { project, server } = run.link;
  if (await isForeign(run)) return hasPollers(run);
  if (await findWorker(project)) return true;
  return server.pid === null && hasPollers(run);
}

/** Whether the run was started from another Tidemill home, whose worktrees and rules are not here. */
export async function isForeign({ link, taskQueue }: LiveRun): Promise<boolean> {
  return taskQueue !== (await taskQueueOf(link.project));
}

async function hasPollers({ link, taskQueue }: LiveRun): Promise<boolean> {
  const pollers = await callTemporal(link, (client) => pollersOf(client, taskQueue));
  return pollers.some(({ lastPollAt }) => Date.now() - lastPollAt < POLLER_SILENCE_MS);
}
