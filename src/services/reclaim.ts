import type { Client } from '@temporalio/client';
import { headlineOf } from '../domain/memo.ts';

const DEADLINE_MS = 3000;

/**
 * Temporal learns of a worker's death only from timeouts, one after another. A queue has one worker at a time,
 * so a new one that does not poll yet knows better: it hands back all that the last one held.
 * Whatever fails here, those timeouts make up for.
 */
export async function reclaimTasks(client: Client, runId: string, taskQueue: string): Promise<void> {
  await client.withDeadline(Date.now() + DEADLINE_MS, async () => {
    const children = await reclaimFrom(client, runId, taskQueue).catch(() => []);
    await Promise.allSettled(children.map((child) => reclaimFrom(client, child, taskQueue)));
  });
}

/** Gives the workflow's children. */
async function reclaimFrom(client: Client, workflowId: string, taskQueue: string): Promise<string[]> {
  const { status, memo, raw } = await client.workflow.getHandle(workflowId).describe();
  if (status.name !== 'RUNNING') return [];
  const { namespace } = client.options;
  // First, or the next workflow task would wait for the dead worker, which had the workflow in its cache.
  await client.workflowService.resetStickyTaskQueue({ namespace, execution: { workflowId } });
  const held = (raw.pendingActivities ?? []).filter(
    ({ lastStartedTime, activityOptions }) =>
      lastStartedTime && activityOptions?.taskQueue?.name === taskQueue,
  );
  await Promise.allSettled(
    held.map(({ activityId }) =>
      client.activity.fail({ workflowId, activityId: activityId ?? '' }, new Error('Its worker is gone.')),
    ),
  );
  return headlineOf(memo)?.children ?? [];
}
