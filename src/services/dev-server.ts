import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson, readText, unlessMissing, writeJson } from '../home/files.ts';
import { packageFile } from '../home/package.ts';
import { identify, type Identity, isAlive } from '../jobs/identity.ts';
import { ProcessTree } from '../jobs/process-tree.ts';
import { wasTakenDown } from './down-notice.ts';
import { withLock } from './lock.ts';
import { ANY_PORTS, freePorts, type Ports, USUAL_PORTS } from './ports.ts';
import { refusalWithLog } from './service-log.ts';

export interface DevServer {
  identity: Identity;
  ports: Ports;
  isReady: boolean;
}

const MAX_STARTS = 3;
const POLL_MS = 25;
const START_MS = 60_000;
const INSTALL_MS = 15 * 60_000;

// What temporal-dev.sh writes to the log.
const READY = /^Ready for Tidemill/m;
const INSTALLING = /^Installing Temporal.*\n/m;
const NOT_INSTALLED = /^Install the Temporal CLI yourself/m;

export async function findDevServer(home: string): Promise<DevServer | undefined> {
  const server = await readRecord(home);
  return server?.isReady && isAlive(server.identity) ? server : undefined;
}

/** Also takes over the wait for a server whose starter was killed. */
export function startDevServer(home: string): Promise<DevServer> {
  const since = Date.now();
  return withLock(serverFile(home, 'lock'), async () => {
    const last = await readRecord(home);
    if (last && isAlive(last.identity) && (last.isReady || (await becomesReady(home, last)))) {
      return markReady(home, last);
    }
    // A worker that has survived finds its server again on the same port.
    let wanted = last?.isReady ? last.ports : USUAL_PORTS;
    for (let start = 1; start <= MAX_STARTS; start++) {
      const server = await launch(home, await freePorts(wanted));
      if (server && (await becomesReady(home, server))) return markReady(home, server);
      if (NOT_INSTALLED.test(await readLog(home)) || (await wasTakenDown(home, since))) break;
      // Another home can take a port between our look and the server's start, and the log does not always say so.
      wanted = ANY_PORTS;
    }
    throw await refusalWithLog('The Temporal server did not start.', logFile(home));
  });
}

/** Tells whether there was one to end. */
export async function endDevServer(home: string): Promise<boolean> {
  const server = await readRecord(home);
  if (!server || !isAlive(server.identity)) return false;
  const tree = new ProcessTree(server.identity);
  tree.adoptGroup(server.identity.pid);
  await tree.end();
  return true;
}

async function launch(home: string, ports: Ports): Promise<DevServer | undefined> {
  await unlessMissing(rename(logFile(home), serverFile(home, 'previous.log')));
  const log = openSync(logFile(home), 'a');
  const options = [
    '--db',
    serverFile(home, 'temporal.db'),
    '--port',
    `${ports.grpc}`,
    '--ui-port',
    `${ports.ui}`,
  ];
  // It waits for a line from us, so that no server runs unless its identity is on record.
  const gate = ['-c', 'read -r _ && exec /bin/sh "$@"', 'sh'];
  const child = spawn('/bin/sh', [...gate, packageFile('temporal-dev.sh'), ...options], {
    cwd: home,
    stdio: ['pipe', log, log],
    detached: true,
  });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
  child.stdin?.on('error', () => undefined);
  try {
    const identity = identify(child.pid);
    if (!identity) return undefined;
    const server = { identity, ports, isReady: false };
    await writeJson(recordFile(home), server);
    child.stdin?.write('\n');
    return server;
  } finally {
    child.stdin?.end();
  }
}

async function becomesReady(home: string, { identity }: DevServer): Promise<boolean> {
  const began = performance.now();
  let installing: string | undefined;
  while (isAlive(identity) && performance.now() - began < (installing ? INSTALL_MS : START_MS)) {
    const log = await readLog(home);
    if (READY.test(log)) return true;
    if (!installing && (installing = INSTALLING.exec(log)?.[0])) process.stderr.write(installing);
    await sleep(POLL_MS);
  }
  await endDevServer(home);
  return false;
}

async function markReady(home: string, server: DevServer): Promise<DevServer> {
  const ready = { ...server, isReady: true };
  await writeJson(recordFile(home), ready);
  return ready;
}

function readRecord(home: string): Promise<DevServer | undefined> {
  return readJson(recordFile(home));
}

async function readLog(home: string): Promise<string> {
  return (await readText(logFile(home))) ?? '';
}

function recordFile(home: string): string {
  return serverFile(home, 'server.json');
}

function logFile(home: string): string {
  return serverFile(home, 'server.log');
}

function serverFile(home: string, name: string): string {
  return path.join(home, 'server', name);
}
