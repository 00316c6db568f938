// Runs for a moment in a worktree's network namespace, and hands its runner sockets that listen there.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import type { Destination } from './addresses.ts';

/** One with a socket for each address that was free, by its position, and then one with none. */
export type ListenerMessage = { index: number } | { pid: number };

void main(JSON.parse(process.argv[2] ?? '[]') as Destination[]);

async function main(addresses: Destination[]): Promise<void> {
  process.on('disconnect', () => process.exit(0));
  try {
    writeFileSync('/proc/sys/net/ipv4/ip_unprivileged_port_start', '0');
  } catch {
    // The namespace is not new, or ports below 1024 stay closed.
  }
  for (const [index, { host, port }] of addresses.entries()) {
    const server = createServer().listen(port, host);
    const isFree = await once(server, 'listening').then(
      () => true,
      () => false,
    );
    if (isFree) process.send?.({ index } satisfies ListenerMessage, server, () => server.close());
  }
  process.send?.({ pid: process.pid } satisfies ListenerMessage);
}
