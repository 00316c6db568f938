import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

export interface Ports {
  grpc: number;
  ui: number;
}

export const USUAL_PORTS: Ports = { grpc: 7233, ui: 8233 };
export const ANY_PORTS: Ports = { grpc: 0, ui: 0 };

/** Each of the wanted ports if it is free on loopback, and another free one if not. */
export async function freePorts(wanted: Ports): Promise<Ports> {
  const grpc = await listen(wanted.grpc).catch(() => listen(0));
  const ui = await listen(wanted.ui).catch(() => listen(0));
  return { grpc: await release(grpc), ui: await release(ui) };
}

async function listen(port: number): Promise<Server> {
  // A worker that survived the last server keeps trying to connect.
  const listener = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  await once(listener, 'listening');
  return listener;
}

async function release(listener: Server): Promise<number> {
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}
