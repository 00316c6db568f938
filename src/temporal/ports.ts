import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

export interface Ports {
  grpc: number;
  ui: number;
}

export const USUAL_PORTS: Ports = { grpc: 7233, ui: 8233 };
export const ANY_PORTS: Ports = { grpc: 0, ui: 0 };

/** The wanted ports if they are free on loopback, and other free ones if not. */
export async function freePorts(wanted: Ports): Promise<Ports> {
  const grpc = await listen(wanted.grpc).catch(() => listen(0));
  // A server that has the first port and is still starting is about to take the second.
  const ui = await listen(portOf(grpc) === wanted.grpc ? wanted.ui : 0).catch(() => listen(0));
  return { grpc: await release(grpc), ui: await release(ui) };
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
