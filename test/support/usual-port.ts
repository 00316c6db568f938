import net from 'node:net';
import { USUAL_PORTS } from '../../src/temporal/ports.ts';

/** Keeps a server that starts meanwhile off the usual port, which another test's would take as soon as it is killed. */
export function offUsualPort<T>(start: () => Promise<T>) {
  const holder = net.createServer((socket) => socket.destroy()).on('error', () => undefined);
  holder.listen(USUAL_PORTS.grpc, '127.0.0.1');
  return start().finally(() => holder.close());
}
