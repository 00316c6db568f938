import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { connectionOptions } from './connection.ts';
import { reclaimTasks } from './reclaim.ts';
import { findServer, type Server } from './server.ts';
import type { Assignment } from './worker-seat.ts';

const POLL_MS = 500;

/**
 * Takes tasks until the process is told to end. While a server is away, Temporal's worker tries it ever less often,
 * so a restart of the home's own server gets a new one at once.
 */
export async function serve(
  seat: Assignment & { ready(): Promise<void> },
  client: Client,
  options: WorkerOptions,
): Promise<void> {
  const { project } = seat;
  for (let server: Server | undefined = seat.server; server;) {
    const connection: NativeConnection = await NativeConnection.connect(connectionOptions(server));
    const [worker]: [Worker, unknown] = await Promise.all([
      Worker.create({ ...options, connection, namespace: server.namespace }),
      reclaimTasks(client, project.workflowId, options.taskQueue),
    ]);
    await seat.ready();
    const running: Promise<void> = worker.run();
    server = await Promise.race([running.then(() => undefined), successorOf(server, project.home)]);
    if (worker.getState() !== 'RUNNING') return running;
    worker.shutdown();
    running.finally(() => connection.close()).catch(() => undefined);
  }
}

/** The next server at this one's address. */
async function successorOf({ pid, address }: Server, home: string): Promise<Server> {
  if (pid === null) return new Promise(() => undefined);
  for (;;) {
    await sleep(POLL_MS, undefined, { ref: false });
    const server = await findServer(home).catch(() => undefined);
    if (server?.address === address && server.pid !== pid) return server;
  }
}
