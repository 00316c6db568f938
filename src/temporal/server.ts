import { type Address, parseAddress } from '../domain/sandbox.ts';
import { selectedCluster } from './cluster.ts';
import { checkCluster } from './connection.ts';
import { type DevServer, devServerPorts, findDevServer, startDevServer } from './dev-server.ts';
import { USUAL_PORTS } from './ports.ts';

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

/** While the home's own server is down, another can take its port. That one would deny that the home has any run. */
export async function stillHasAddress(home: string, { pid, address }: Server): Promise<boolean> {
  return pid === null || (await findServer(home))?.address === address;
}

/** Every address at which a run of this home may be steered. A server that is down comes back on the same ports. */
export async function serverAddresses(home: string): Promise<Address[]> {
  const own = (await devServerPorts(home)).map((port) => ({ host: '127.0.0.1', port }));
  const { host, port = USUAL_PORTS.grpc } = parseAddress(selectedCluster()?.address ?? '') ?? {};
  // A dev server that was started by hand has its Web UI a thousand ports up.
  return host ? [...own, { host, port }, { host, port: port + 1000 }] : own;
}

function describe({ identity, ports }: DevServer): Server {
  return {
    pid: identity.pid,
    address: `127.0.0.1:${ports.grpc}`,
    namespace: 'default',
    ui: `http://127.0.0.1:${ports.ui}`,
  };
}
