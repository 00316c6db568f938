import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  url: URL;
  headers: http.IncomingHttpHeaders;
  body: unknown;
}

export interface Sent {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

/** A server of JSON on loopback. */
export async function serveJson(answer: (request: Received) => Sent | Promise<Sent>) {
  const server = http.createServer(async (request, response) => {
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const received = { method: request.method!, url: new URL(request.url!, url), headers: request.headers };
    const {
      status = 200,
      headers,
      body,
    } = await answer({ ...received, body: sent ? JSON.parse(sent) : undefined });
    // A connection that is kept can be closed just as it is used again.
    response.writeHead(status, { connection: 'close', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return { url, close };
}
