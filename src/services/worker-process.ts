import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.ts';
import type { Project } from '../home/layout.ts';
import { packageFile } from '../home/package.ts';
import { identify, isSame } from '../jobs/identity.ts';
import type { Server } from './server.ts';
import { refusalWithLog } from './service-log.ts';
import {
  type Assignment,
  endWorker,
  gotReady,
  lastWorker,
  livingWorker,
  type SeatedWorker,
  seatWorker,
} from './worker-seat.ts';

const MAX_STARTS = 3;
const MAX_LOG_BYTES = 5_000_000;
const READY_WAIT_MS = 30_000;
const POLL_MS = 25;
const NAMES_A_FILE = /^(TIDEMILL_HOME|TEMPORAL_CONFIG_FILE|TEMPORAL_TLS_\w+_PATH)$/;

export interface WorkerOptions {
  /** Ends a background worker first, so that the new one has this caller's environment and version. */
  replace?: boolean;
  /** The worker's script, for one other than `dist/worker.js`. */
  program?: string;
}

export async function findWorker(project: Project): Promise<{ pid: number } | undefined> {
  const worker = await livingWorker(project.folder);
  return worker && { pid: worker.identity.pid };
}

/** Gives the project's one worker on this server, and starts it in the background if need be. */
export async function ensureWorker(
  project: Project,
  server: Server,
  { replace, program = packageFile('dist', 'worker.js') }: WorkerOptions = {},
): Promise<{ pid: number }> {
  const current = await livingWorker(project.folder);
  if (current) {
    const isOnServer =
      current.server.address === server.address && current.server.namespace === server.namespace;
    if (isOnServer && (current.foreground || !replace)) return { pid: current.identity.pid };
    if (current.foreground) throw onOtherServer(current, server);
    await endWorker(current);
  }
  for (let start = 1; start <= MAX_STARTS; start++) {
    const worker = await startWorker({ project, server, foreground: false }, program);
    if (worker) return { pid: worker.identity.pid };
  }
  throw await refusalWithLog('The worker did not start.', logFile(project));
}

/** The caller's environment, for a process that runs in another folder. */
export function workerEnvironment(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env).map(([name, value]) => {
    return [name, value && NAMES_A_FILE.test(name) ? path.resolve(value) : value] as const;
  });
  return Object.fromEntries(entries);
}

async function startWorker(assignment: Assignment, program: string): Promise<SeatedWorker | undefined> {
  const previous = await lastWorker(assignment.project.folder);
  const isDoubtful = previous !== undefined && !(await gotReady(previous));
  const child = await spawnWorker(assignment, program);
  const identity = identify(child.pid);
  if (!identity) return undefined;
  // Seating it from here saves the wait for its libraries to load. If we die first, it seats itself.
  const holder = await seatWorker({ ...assignment, identity });
  if (!holder || !isSame(identity, holder.identity)) {
    child.kill('SIGKILL');
    return holder;
  }
  // A worker that can never start must end in a refusal, and not in restarts without end.
  return !isDoubtful || (await survivesStart(holder, child)) ? holder : undefined;
}

async function spawnWorker(assignment: Assignment, program: string): Promise<ChildProcess> {
  const log = openLog(assignment.project);
  const child = spawn(process.execPath, [program, JSON.stringify(assignment)], {
    cwd: assignment.project.folder,
    env: workerEnvironment(),
    stdio: ['ignore', log, log],
    detached: true,
  });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
  return child;
}

async function survivesStart(worker: SeatedWorker, child: ChildProcess): Promise<boolean> {
  const deadline = performance.now() + READY_WAIT_MS;
  while (!(await gotReady(worker)) && performance.now() < deadline) {
    if (child.exitCode !== null || child.signalCode !== null) return false;
    await sleep(POLL_MS);
  }
  return true;
}

function openLog(project: Project): number {
  const file = logFile(project);
  mkdirSync(project.folder, { recursive: true });
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_LOG_BYTES) renameSync(file, `${file}.old`);
  return openSync(file, 'a');
}

function logFile(project: Project): string {
  return path.join(project.folder, 'worker.log');
}

function onOtherServer({ identity, server }: SeatedWorker, wanted: Server): Refusal {
  const name = ({ address, namespace }: Server): string => `${address} (namespace ${namespace})`;
  return new Refusal({
    cause: `\`tidemill worker\`, process ${identity.pid}, uses Temporal at ${name(server)}, and this command uses ${name(wanted)}.`,
    remedy: 'Start that worker again with the same Temporal settings as this command.',
  });
}
