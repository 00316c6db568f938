import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProcessTree } from '../jobs/process-tree.ts';
import { withLock } from '../system/file-lock.ts';
import { readJson, readText, unlessMissing, writeJson } from '../system/files.ts';
import { packageFile } from '../system/package-files.ts';
import { identify, isAlive, type ProcessIdentity } from '../system/process-identity.ts';
import { isDamaged, refuseOtherSchema, setAside } from './database.ts';
import { wasTakenDown } from './down-marker.ts';
import { refusalWithLog } from './log-excerpt.ts';
import { ANY_PORTS, freePorts, type Ports, untilReleased, USUAL_PORTS } from './ports.ts';

export interface DevServer {
  identity: ProcessIdentity;
  ports: Ports;
  isReady: boolean;
}

const RECORD = 'server.json';
const DATABASE = 'temporal.db';
const LOG = 'server.log';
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

export async function devServerPorts(home: string): Promise<number[]> {
  const { ports } = (await readRecord(home)) ?? {};
  return ports ? [ports.grpc, ports.ui] : [];
}

/** Also takes over the wait for a server whose starter was killed. */
export function startDevServer(home: string): Promise<DevServer> {
  const since = Date.now();
  return withLock(serverFile(home, 'lock'), async () => {
    const last = await readRecord(home);
    if (last && isAlive(last.identity) && (last.isReady || (await becomesReady(home, last)))) {
      return recordAsReady(home, last);
    }
    // A worker that has survived finds its server again on the same port.
    let wanted = last?.ports ?? USUAL_PORTS;
    if (last) await untilReleased(wanted);
    for (let start = 1; start <= MAX_STARTS; start++) {
      const server = await launch(home, await freePorts(wanted));
      if (server && (await becomesReady(home, server))) return recordAsReady(home, server);
      const log = await readLog(home);
      if (NOT_INSTALLED.test(log) || (await wasTakenDown(home, since))) break;
      if (await replaceDatabase(home, log)) continue;
      // Another home can take a port between our look and the server's start, and the log does not always say so.
      wanted = ANY_PORTS;
    }
    // Or the spare ports of the last try would be kept for good.
    await rm(serverFile(home, RECORD), { force: true });
    throw await refusalWithLog('The Temporal server did not start.', serverFile(home, LOG));
  });
}

/** A server starts without reading its whole database, so damage may show only in the error of a call. */
export async function endIfDamaged(home: string, pid: number | null, error: string): Promise<void> {
  await withLock(serverFile(home, 'lock'), async () => {
    // Another command may have met the same damage first.
    if ((await findDevServer(home))?.identity.pid === pid) await replaceDatabase(home, error);
  });
}

/** Tells whether there was one to end. */
export async function endDevServer(home: string): Promise<boolean> {
  const server = await readRecord(home);
  if (!server || !isAlive(server.identity)) return false;
  await new ProcessTree(server.identity, [server.identity.pid]).end();
  return true;
}

/** Tells whether the errors are those of a damaged database, which it then sets aside. */
async function replaceDatabase(home: string, errors: string): Promise<boolean> {
  const database = serverFile(home, DATABASE);
  if (!isDamaged(database, errors)) {
    refuseOtherSchema(database, errors);
    return false;
  }
  await endDevServer(home);
  process.stderr.write(`Warning: ${await setAside(database)}\n`);
  return true;
}

async function launch(home: string, ports: Ports): Promise<DevServer | undefined> {
  await unlessMissing(rename(serverFile(home, LOG), serverFile(home, 'previous.log')));
  const log = openSync(serverFile(home, LOG), 'a');
  const script = [packageFile('temporal-dev.sh'), '--db', serverFile(home, DATABASE)];
  const options = ['--port', `${ports.grpc}`, '--ui-port', `${ports.ui}`];
  // It waits for a line from us, so that no server runs unless its identity is on record.
  const afterOneLine = ['-c', 'read -r _ && exec /bin/sh "$@"', 'sh'];
  const child = spawn('/bin/sh', [...afterOneLine, ...script, ...options], {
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
    await writeJson(serverFile(home, RECORD), server);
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

async function recordAsReady(home: string, server: DevServer): Promise<DevServer> {
  const ready = { ...server, isReady: true };
  await writeJson(serverFile(home, RECORD), ready);
  return ready;
}

function readRecord(home: string): Promise<DevServer | undefined> {
  return readJson(serverFile(home, RECORD));
}

async function readLog(home: string): Promise<string> {
  return (await readText(serverFile(home, LOG))) ?? '';
}

function serverFile(home: string, name: string): string {
  return path.join(home, 'server', name);
}
