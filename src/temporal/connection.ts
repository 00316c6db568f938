import type { Client, ConnectionOptions } from '@temporalio/client';
import { messageOf } from '../domain/text.ts';
import { clusterRefusal } from './cluster-refusal.ts';
import { type Cluster, selectedCluster } from './cluster.ts';
import type { Server } from './server.ts';

const PROBE_MS = 5000;

// Only a namespace that has all four attributes, with these types, accepts this query.
const USES_EVERY_ATTRIBUTE =
  "TidemillRepository = '-' AND TidemillStory = '-' AND TidemillState = '-' AND TidemillNeedsPerson = true";

/** It connects at the first call, and again whenever the server has been away. */
export function connect(server: Server): Promise<Client> {
  return openClient(server, {});
}

/** For the client and for the worker's `NativeConnection`. Credentials come from this process's environment. */
export function connectionOptions(server: Server): Cluster['options'] {
  return { ...(server.pid === null && selectedCluster()?.options), address: server.address };
}

/** Gives undefined if the call's workflow does not exist or, for a signal, has closed. */
export function unlessGone<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (isWorkflowNotFound(error)) return undefined;
    throw error;
  });
}

/** By name, since the class comes with the whole client. */
export function isWorkflowNotFound(error: unknown): boolean {
  return error instanceof Error && error.name === 'WorkflowNotFoundError';
}

/** Asks with a query, since Temporal Cloud does not let a client list the search attributes. */
export async function isSearchable(client: Client): Promise<boolean> {
  try {
    await client.withDeadline(Date.now() + PROBE_MS, () => client.workflow.count(USES_EVERY_ATTRIBUTE));
    return true;
  } catch {
    return false;
  }
}

/** Refuses a cluster that does not answer, or that lacks the namespace. */
export async function checkCluster(server: Server): Promise<void> {
  const { namespace } = server;
  try {
    await callOnce(server, ({ workflowService }) => workflowService.describeNamespace({ namespace }));
  } catch (error) {
    throw clusterRefusal(server, error);
  }
}

/** The server's own words, which an ordinary call loses when its retries run into its deadline. */
export function errorOfDescribing(server: Server, workflowId: string): Promise<string | undefined> {
  const request = { namespace: server.namespace, execution: { workflowId } };
  return callOnce(server, ({ workflowService }) => workflowService.describeWorkflowExecution(request)).then(
    () => undefined,
    messageOf,
  );
}

async function callOnce(server: Server, call: (client: Client) => Promise<unknown>): Promise<void> {
  // With no interceptors, a call that fails is not tried again.
  const client = await openClient(server, { interceptors: [] });
  try {
    await client.withDeadline(Date.now() + PROBE_MS, () => call(client));
  } finally {
    await client.connection.close();
  }
}

async function openClient(server: Server, options: ConnectionOptions): Promise<Client> {
  const { Client, Connection } = await import('./temporal-client.ts');
  const { address, tls, apiKey, metadata } = connectionOptions(server);
  const channelArgs = {
    'grpc.initial_reconnect_backoff_ms': 200,
    'grpc.max_reconnect_backoff_ms': 1000,
    // gRPC would send even loopback traffic through HTTP_PROXY.
    ...(server.pid !== null && { 'grpc.enable_http_proxy': 0 }),
  };
  const connection = Connection.lazy({ address, tls, apiKey, metadata, channelArgs, ...options });
  return new Client({ connection, namespace: server.namespace });
}
