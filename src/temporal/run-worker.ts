import type { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { summaryInMemo } from '../domain/run-memo.ts';
import { pollUntil } from '../system/poll.ts';
import { clusterRefusal } from './cluster-refusal.ts';
import { checkCluster, connectionOptions } from './connection.ts';
import { findServer, type Server } from './server.ts';
import type { WorkerArguments } from './worker-lease.ts';

const RECLAIM_MS = 3000;

/**
 * Takes tasks until the process is told to end. While a server is away, Temporal's worker tries it ever less often,
 * so a restart of the home's own server gets a new one at once.
 */
export async function runWorker(
  args: WorkerArguments & { ready(): Promise<void> },
  client: Client,
  options: WorkerOptions,
): Promise<void> {
  const { project } = args;
  for (let server: Server | undefined = args.server; server;) {
    const connection: NativeConnection = await connectWorker(server);
    const [worker]: [Worker, unknown] = await Promise.all([
      Worker.create({ ...options, connection, namespace: server.namespace }),
      reclaimTasks(client, project.workflowId, options.taskQueue),
    ]);
    await args.ready();
    const running: Promise<void> = takeTasks(worker, server);
    server = await Promise.race([running.then(() => undefined), successorOf(server, project.home)]);
    if (worker.getState() !== 'RUNNING') return running;
    worker.shutdown();
    running.finally(() => connection.close()).catch(() => undefined);
  }
}

/** This connection can fail where the client's has not, since it does not trust NODE_EXTRA_CA_CERTS. */
function connectWorker(server: Server): Promise<NativeConnection> {
  return NativeConnection.connect(connectionOptions(server)).catch((error: unknown) => {
    throw server.pid === null ? clusterRefusal(server, error) : error;
  });
}

/** Temporal's worker gives up on a cluster that keeps denying it access, as when its key has expired. */
function takeTasks(worker: Worker, server: Server): Promise<void> {
  return worker.run().catch(async (error: unknown) => {
    if (server.pid === null) await checkCluster(server);
    throw error;
  });
}

/** The next server at this one's address. */
async function successorOf({ pid, address }: Server, home: string): Promise<Server> {
  if (pid === null) return new Promise(() => undefined);
  const look = async (): Promise<Server | false> => {
    const server = await findServer(home).catch(() => undefined);
    return server?.address === address && server.pid !== pid && server;
  };
  return pollUntil(look, { everyMs: 500, ref: false });
}

/**
 * Temporal learns of a worker's death only from timeouts, one after another. A queue has one worker at a time,
 * so a new one that does not poll yet knows better: it hands back all that the last one held.
 * Whatever fails here, those timeouts make up for.
 */
async function reclaimTasks(client: Client, runId: string, taskQueue: string): Promise<void> {
  await client.withDeadline(Date.now() + RECLAIM_MS, async () => {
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
  return summaryInMemo(memo)?.children ?? [];
}
