import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { pollUntil } from '../system/poll.ts';

export interface Ports {
  grpc: number;
  ui: number;
}

export const USUAL_PORTS: Ports = { grpc: 7233, ui: 8233 };
export const ANY_PORTS: Ports = { grpc: 0, ui: 0 };

/** Above the worktrees' ports. Below the ephemeral ones, which any connection could take while the server is down. */
const SPARE_PORTS = [27_000, 32_000] as const;
const SPARE_TRIES = 10;
const RELEASE_MS = 2000;

/** The wanted ports if they are free on loopback, and other free ones if not. */
export async function freePorts(wanted: Ports): Promise<Ports> {
  const grpc = await listenOn(wanted.grpc);
  // A server that has the first port and is still starting is about to take the second.
  const ui = await listenOn(portOf(grpc) === wanted.grpc ? wanted.ui : 0);
  return { grpc: await release(grpc), ui: await release(ui) };
}

/** A killed server counts as dead a moment before its last thread lets go of its ports. */
export async function untilReleased({ grpc }: Ports): Promise<void> {
  const isFree = (): Promise<number | false> => listen(grpc).then(release, () => false);
  await pollUntil(isFree, { everyMs: 25, withinMs: RELEASE_MS });
}

async function listenOn(wanted: number): Promise<Server> {
  const spare = Array.from({ length: SPARE_TRIES }, () => randomInt(...SPARE_PORTS));
  for (const port of wanted ? [wanted, ...spare] : spare) {
    const listener = await listen(port).catch(() => undefined);
    if (listener) return listener;
  }
  return listen(0);
}

async function listen(port: number): Promise<Server> {
  // A worker that survived the last server keeps trying to connect.
  const listener = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  await once(listener, 'listening');
  return listener;
}

async function release(listener: Server): Promise<number> {
  const port = portOf(listener);
  await once(listener.close(), 'close');
  return port;
}

function portOf(listener: Server): number {
  return (listener.address() as AddressInfo).port;
}
