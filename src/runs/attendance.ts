import { taskQueueOf } from '../services/home.ts';
import { findWorker } from '../services/worker-process.ts';
import type { LiveRun } from './find.ts';
import { promptly } from './link.ts';

// A poll lasts a minute, and Temporal lists a poller for some minutes after its last one.
const POLLER_SILENCE_MS = 90_000;

/** Whether some worker carries the run on. */
export async function isAttended(run: LiveRun): Promise<boolean> {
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
  const { pollers } = await promptly(link, ({ workflowService }) =>
    workflowService.describeTaskQueue({
      namespace: link.server.namespace,
      taskQueue: { name: taskQueue },
    }),
  );
  return pollers.some(
    ({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLLER_SILENCE_MS,
  );
}
