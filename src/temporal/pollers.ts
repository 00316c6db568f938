import type { Client } from '@temporalio/client';

export interface Poller {
  /** `PID@HOST`. */
  identity: string;
  /** By the server's clock, to the second. */
  lastPollAt: number;
}

/** The workers of a task queue. Temporal lists one for some minutes after its last poll. */
export async function pollersOf({ workflowService, options }: Client, name: string): Promise<Poller[]> {
  const { pollers } = await workflowService.describeTaskQueue({
    namespace: options.namespace,
    taskQueue: { name },
  });
  return pollers.map(({ identity, lastAccessTime }) => ({
    identity: identity ?? '',
    lastPollAt: Number(lastAccessTime?.seconds ?? 0) * 1000,
  }));
}
