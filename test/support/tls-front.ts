// What stands in front of a hosted Temporal: TLS with a CA of its own, and a check of the API key on every call.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { need } from './needs.ts';

const UNAUTHENTICATED = 16;

/** Passes gRPC calls that bear `key` on to the server at `target`. Set `key` anew to revoke the old one. */
export async function startTlsFront(folder: string, target: string, key: string) {
  const { ca, ...identity } = certify(folder);
  const server = http2.createSecureServer(identity);
  const sessions = new Set<http2.Http2Session>();
  server.on('session', (session) => {
    const upstream = http2.connect(`http://${target}`).on('error', () => session.destroy());
    sessions.add(session.on('close', () => upstream.destroy()));
    session.on('stream', (call, headers) => {
      call.on('error', () => undefined);
      if (headers.authorization === `Bearer ${front.key}`)
        forward(call, upstream.request({ ...headers, ':scheme': 'http' }));
      else refuse(call);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const front = {
    address: `localhost:${(server.address() as AddressInfo).port}`,
    ca,
    key,
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
  return front;
}

function forward(call: http2.ServerHttp2Stream, onward: http2.ClientHttp2Stream) {
  let trailers = {};
  call.on('close', () => onward.close(http2.constants.NGHTTP2_CANCEL)).pipe(onward);
  call.on('wantTrailers', () => call.sendTrailers(trailers));
  onward.on('error', () => call.destroy()).on('trailers', (received) => (trailers = received));
  onward.on('response', (headers) => {
    if (call.closed) return;
    // gRPC gives an error as headers alone.
    const isError = 'grpc-status' in headers;
    call.respond(headers, { endStream: isError, waitForTrailers: !isError });
    if (isError) onward.resume();
    else onward.pipe(call);
  });
}

function refuse(call: http2.ServerHttp2Stream) {
  const status = { 'grpc-status': UNAUTHENTICATED, 'grpc-message': 'Request unauthorized.' };
  call.resume().respond({ 'content-type': 'application/grpc', ...status }, { endStream: true });
}

function certify(folder: string) {
  const issue = (name: string, ...args: string[]) => {
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
    const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
    execFileSync(need('openssl'), ['req', '-x509', '-subj', `/CN=${name}`, ...newKey, ...files, ...args], {
      cwd: folder,
      stdio: 'pipe',
    });
  };
  const read = (name: string) => fs.readFileSync(path.join(folder, name));
  issue('ca');
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=CA:FALSE'];
  issue('front', '-CA', 'ca.pem', '-CAkey', 'ca.key', ...extensions.flatMap((each) => ['-addext', each]));
  return { ca: path.join(folder, 'ca.pem'), cert: read('front.pem'), key: read('front.key') };
}
