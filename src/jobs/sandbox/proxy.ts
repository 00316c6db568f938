// A confined job's only way out. It runs in the job's runner, outside the sandbox.
import { once } from 'node:events';
import http from 'node:http';
import net, { type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type Denial, describeDenial, formatAddress } from '../../domain/sandbox.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { type Destination, destinationOf, type Route, routeTo } from './addresses.ts';
import type { NetworkRules } from './types.ts';
import { connectToProxy, loginHeaderOf, tunnelThrough, type UserProxies } from './user-proxy.ts';

class Denied extends Error {}

export class JobProxy {
  private readonly server = http.createServer({ requestTimeout: 0 });

  constructor(
    private rules: NetworkRules,
    private readonly userProxies: UserProxies,
    private readonly onDenial: (denial: Denial) => void,
  ) {
    this.server.on('connect', (request: http.IncomingMessage, client: Duplex, head: Buffer) => {
      client.on('error', () => client.destroy());
      this.tunnel(request, client, head).catch((error: unknown) => {
        const { status, text } = failureOf(error);
        client.end(`HTTP/1.1 ${status} ${text}\r\nconnection: close\r\n\r\n${text}\n`);
      });
    });
    this.server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
      this.pass(request, response).catch((error: unknown) => {
        const { status, text } = failureOf(error);
        if (response.headersSent) response.destroy();
        else response.writeHead(status, text, { 'content-type': 'text/plain' }).end(`${text}\n`);
      });
    });
  }

  /** Connections that are open stay so. */
  restrictTo(rules: NetworkRules): void {
    this.rules = rules;
  }

  /** Takes a connection that speaks HTTP to a proxy. */
  serve(client: Socket): void {
    this.server.emit('connection', client);
  }

  /** Takes a connection to a port that stands for one of this machine. `isGranted` spares it the rules. */
  forward(client: Socket, destination: Destination, isGranted: boolean): void {
    client.allowHalfOpen = true;
    client.on('error', () => client.destroy());
    const rules = isGranted ? { ...this.rules, allowed: [destination] } : this.rules;
    this.allow(destination, rules)
      .then((route) => connectDirectly(destination, route))
      .then(
        (remote) => join(client, remote),
        () => client.resetAndDestroy(),
      )
      .catch(() => client.destroy());
  }

  private async tunnel(request: http.IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const destination = destinationOf(new URL(`https://${request.url ?? ''}`));
    const route = await this.allow(destination);
    const proxy = route.isLocal ? undefined : this.userProxies('https', destination);
    const remote = await (proxy ? tunnelThrough(proxy, destination) : connectDirectly(destination, route));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    remote.write(head);
    join(client, remote);
  }

  private async pass(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '');
    const destination = destinationOf(url);
    const route = await this.allow(destination);
    const proxy = route.isLocal ? undefined : this.userProxies('http', destination);
    const remote = await (proxy ? connectToProxy(proxy) : connectDirectly(destination, route));
    response.on('close', () => remote.destroy());
    const own = Object.entries(request.headers).filter(([name]) => !name.startsWith('proxy-'));
    const onward = http.request({
      createConnection: () => remote,
      method: request.method,
      path: proxy ? url.href : url.pathname + url.search,
      headers: { ...Object.fromEntries(own), host: url.host, ...(proxy && loginHeaderOf(proxy)) },
    });
    onward.on('error', () => response.headersSent && response.destroy());
    const [answer] = (await once(request.pipe(onward), 'response')) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
    answer.on('error', () => response.destroy()).pipe(response);
  }

  private async allow(destination: Destination, rules = this.rules): Promise<AllowedRoute> {
    const route = await routeTo(rules, destination);
    if (route.kind === 'allowed') return route;
    this.onDenial(route.denial);
    throw new Denied(describeDenial(route.denial));
  }
}

type AllowedRoute = Extract<Route, { kind: 'allowed' }>;

async function connectDirectly(destination: Destination, { ips }: AllowedRoute): Promise<Socket> {
  if (ips.length === 0) throw new Error(`The address of ${formatAddress(destination)} was not found.`);
  const judged = ips.map((address) => ({ address, family: net.isIP(address) }));
  const remote = net.connect({
    ...destination,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, found) => process.nextTick(found, null, judged),
  });
  await once(remote, 'connect');
  return remote.on('error', () => remote.destroy());
}

function join(client: Duplex, remote: Socket): void {
  if (client.destroyed) return void remote.destroy();
  client.on('error', () => remote.destroy()).on('close', () => remote.end());
  remote.on('error', () => client.destroy()).on('close', () => client.end());
  client.pipe(remote).pipe(client);
}

/** Of a refused tunnel, programs show only the status line, so that has the whole text too. */
function failureOf(error: unknown): { status: number; text: string } {
  const text = oneLine(messageOf(error), 600).replace(/[^ -~]/g, '?');
  return { status: error instanceof Denied ? 403 : 502, text };
}
