import { selectedCluster } from './cluster.ts';
import { checkCluster } from './connection.ts';
import { type DevServer, findDevServer, startDevServer } from './dev-server.ts';

/** The home's own dev server or, with no pid, an existing cluster. */
export interface Server {
  pid: number | null;
  address: string;
  namespace: string;
  ui: string | null;
}

/** A server that answers. It starts the home's own unless the user has selected a cluster. */
export async function ensureServer(home: string): Promise<Server> {
  const server = await findServer(home);
  if (server?.pid === null) await checkCluster(server);
  return server ?? describe(await startDevServer(home));
}

/** Starts nothing and calls nothing: a selected cluster is taken to be there. */
export async function findServer(home: string): Promise<Server | undefined> {
  const cluster = selectedCluster();
  if (cluster) return { pid: null, address: cluster.address, namespace: cluster.namespace, ui: null };
  const server = await findDevServer(home);
  return server && describe(server);
}

function describe({ identity, ports }: DevServer): Server {
  return {
    pid: identity.pid,
    address: `127.0.0.1:${ports.grpc}`,
    namespace: 'default',
    ui: `http://127.0.0.1:${ports.ui}`,
  };
}
