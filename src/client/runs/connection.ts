import type { Client, WorkflowHandle } from '@temporalio/client';
import type { Project } from '../../system/home-layout.ts';
import { openHome } from '../../system/home.ts';
import { clusterRefusal, isConnectionError } from '../../temporal/cluster-refusal.ts';
import { connect, isWorkflowNotFound, unlessGone } from '../../temporal/connection.ts';
import { restartingServer } from '../../temporal/restart-server.ts';
import { ensureServer, type Server, stillHasAddress } from '../../temporal/server.ts';

/** A project, and the server that has its runs. */
export interface RunConnection {
  project: Project;
  server: Server;
  /** Connects on first use, since loading Temporal's client takes longer than all the rest of `status`. */
  client(): Promise<Client>;
}

/** Tells the person of progress, or gives a warning. */
export type Say = (text: string) => void;

const CALL_DEADLINE_MS = 15_000;

/** Starts the home's server if need be. */
export async function openConnection(project: Project): Promise<RunConnection> {
  // The client is best loaded while the server starts.
  const [server] = await Promise.all([
    openHome().then(ensureServer),
    import('../../temporal/temporal-client.ts'),
  ]);
  return connectionTo(project, server);
}

export function connectionTo(project: Project, server: Server): RunConnection {
  let client: Promise<Client> | undefined;
  return { project, server, client: () => (client ??= connect(server)) };
}

/** Bounds the calls to Temporal that `call` makes. If the home's server dies under them, they go to the next one. */
export async function callTemporal<T>(link: RunConnection, call: (client: Client) => Promise<T>): Promise<T> {
  const client = await link.client();
  const answer = client.withDeadline(Date.now() + CALL_DEADLINE_MS, () => call(client));
  const { project, server } = link;
  if (server.pid === null)
    return answer.catch((error: unknown) => {
      throw isConnectionError(error) ? clusterRefusal(server, error) : error;
    });
  return restartingServer(project, answer).catch(async (error: unknown) => {
    if (!isWorkflowNotFound(error) || (await stillHasAddress(project.home, server))) throw error;
    return callTemporal(connectionTo(project, await ensureServer(project.home)), call);
  });
}

/** Calls Temporal about one workflow, by default the run's. Gives nothing if it does not exist or has closed. */
export function onWorkflow<T>(
  link: RunConnection,
  call: (handle: WorkflowHandle) => Promise<T>,
  id = link.project.workflowId,
): Promise<T | undefined> {
  return unlessGone(callTemporal(link, ({ workflow }) => call(workflow.getHandle(id))));
}
