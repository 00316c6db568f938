// Real jobs in a real sandbox, around files and servers that each test makes.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buildJob } from '../../../src/jobs/index.ts';
import { need } from '../../support/needs.ts';
import { inRoot, logOf, run, useJobs } from '../test-jobs.ts';

let jobs = 0;
const servers: http.Server[] = [];

export function put(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(inRoot(name)), { recursive: true });
    fs.writeFileSync(inRoot(name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** `user` is the user's home, `state` is Tidemill's, and `$ROOT` holds both. */
export function confined(
  command: string,
  { sandbox, settings, access, env, worktree = 'one', ...more } = {},
) {
  const cwd = inRoot('state', worktree, 'worktree');
  fs.mkdirSync(cwd, { recursive: true });
  return buildJob(
    {
      ...{ setup: [], teardown: [], checks: [], waveChecks: [], hooks: {}, limits: { logBytes: 100_000 } },
      sandbox: { read: [], write: [], network: [], env: [], ...sandbox },
      ...settings,
    },
    {
      ...{
        command,
        cwd,
        folder: inRoot('state', 'jobs', String(++jobs)),
        timeoutMs: 120_000,
        mergeOutput: true,
      },
      env: {
        PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
        HOME: inRoot('user'),
        ROOT: inRoot(),
        ...env,
      },
      access: {
        ...{
          read: [],
          write: [cwd],
          home: inRoot('state'),
          checkout: inRoot('checkout'),
          ports: [],
          server: [],
        },
        ...{
          store: inRoot('state', worktree, 'store'),
          repositories: [],
          denialLog: inRoot('denials'),
          ...access,
        },
      },
      ...more,
    },
  );
}

export async function outputOf(command: string, options?: object) {
  const job = confined(command, options);
  await run(job);
  return (await logOf(job)).trim();
}

export const denials = () =>
  fs.existsSync(inRoot('denials')) ? fs.readFileSync(inRoot('denials'), 'utf8').trim().split('\n') : [];

/** It answers with its name, also as a proxy. */
export async function serve(name: string, where: number | string = 0) {
  const heard: string[] = [];
  const note = ({ method, url, headers }: http.IncomingMessage) =>
    heard.push([method, url, headers['proxy-authorization']].filter(Boolean).join(' '));
  const server = http.createServer((request, response) => {
    note(request);
    response.end(name);
  });
  server.on('connect', (request, client) => {
    note(request);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', client);
  });
  await once(
    server.listen(typeof where === 'string' ? { path: where } : { port: where, host: '127.0.0.1' }),
    'listening',
  );
  servers.push(server);
  const { port } = server.address() as { port: number };
  return {
    heard,
    port,
    address: `127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}`,
    close: () => once(server.close(), 'close'),
  };
}

export function useSandbox() {
  beforeAll(() => void need('bwrap', 'curl'));
  useJobs();
  beforeEach(() => {
    for (const folder of ['user', 'checkout', 'state']) fs.mkdirSync(inRoot(folder));
  });
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });
}
