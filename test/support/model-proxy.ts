// A user's proxy that passes nothing on. It plays every https host itself, with the scripted model behind it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { need } from './needs.ts';

/** What it answers itself, as JSON, by host and path. */
export type Routes = Record<string, (body: string) => object>;

export async function startModelProxy(modelUrl: string, hosts: string[], routes: Routes = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), 'tidemill-certificates-'));
  /** The host and path of each request. */
  const requests: string[] = [];

  const provider = https.createServer(makeCertificate(folder, hosts), (request, response) => {
    const { method, headers, url = '' } = request;
    const place = `${headers.host}${url.split('?')[0]}`;
    requests.push(place);
    if (place in routes)
      return void text(request).then((body) =>
        response.setHeader('content-type', 'application/json').end(JSON.stringify(routes[place](body))),
      );
    const onward = http.request(`${modelUrl}${url}`, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  // This makes Codex give up on WebSockets at once.
  provider.on('upgrade', (_, socket) => socket.end('HTTP/1.1 426 Upgrade Required\r\n\r\n'));

  const tunnels: Socket[] = [];
  const proxy = http.createServer().on('connect', (_, client: Socket) => {
    tunnels.push(client.on('error', () => client.destroy()));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    provider.emit('connection', client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  const authority = path.join(folder, 'authority.pem');
  return {
    requests,
    env: {
      HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      NODE_EXTRA_CA_CERTS: authority,
      SSL_CERT_FILE: authority,
    },
    close() {
      proxy.close();
      for (const tunnel of tunnels) tunnel.destroy();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Codex takes no certificate that is its own authority. */
function makeCertificate(folder: string, hosts: string[]) {
  const make = (name: string, ...options: string[]) =>
    execFileSync(
      need('openssl'),
      [
        ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1'.split(' '),
        ...['-subj', `/CN=${name}`, '-keyout', `${name}.key`, '-out', `${name}.pem`, ...options],
      ],
      { cwd: folder, stdio: 'pipe' },
    );
  make('authority');
  make(
    'provider',
    ...['-CA', 'authority.pem', '-CAkey', 'authority.key', '-addext', 'basicConstraints=CA:FALSE'],
    ...['-addext', `subjectAltName=${hosts.map((host) => `DNS:${host}`).join(',')}`],
  );
  const read = (file: string) => readFileSync(path.join(folder, file));
  return { key: read('provider.key'), cert: read('provider.pem') };
}
