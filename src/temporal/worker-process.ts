import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import type { Project } from '../system/home-layout.ts';
import { packageFile } from '../system/package-files.ts';
import { pollUntil } from '../system/poll.ts';
import { identify, isSame } from '../system/process-identity.ts';
import { refusalWithLog } from './log-excerpt.ts';
import type { Server } from './server.ts';
import {
  becameReady,
  endWorker,
  lastWorker,
  type LeasedWorker,
  livingWorker,
  takeWorkerLease,
  type WorkerArguments,
} from './worker-lease.ts';

const MAX_STARTS = 3;
const MAX_LOG_BYTES = 5_000_000;
const READY_WAIT_MS = 30_000;
const NAMES_A_FILE = /^(TIDEMILL_HOME|TEMPORAL_CONFIG_FILE|TEMPORAL_TLS_\w+_PATH)$/;

interface WorkerStartOptions {
  /** Ends a background worker first, so that the new one has this caller's environment and version. */
  replace?: boolean;
  /** The worker's script, for one other than `dist/worker.js`. */
  program?: string;
  preloaded?: ChildProcess;
}

/** Starts a process that loads the worker's code while the server starts. Unless `ensureWorker` takes it, it ends with its stdin. */
export function preloadWorker(project: Project): Promise<ChildProcess> {
  return spawnWorker(project, [packageFile('dist', 'worker.js'), '-']);
}

export async function findWorker(project: Project): Promise<{ pid: number } | undefined> {
  const worker = await livingWorker(project.folder);
  return worker && { pid: worker.identity.pid };
}

/** Gives the project's one worker on this server, and starts it in the background if need be. */
export async function ensureWorker(
  project: Project,
  server: Server,
  { replace, program = packageFile('dist', 'worker.js'), preloaded }: WorkerStartOptions = {},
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
    const worker = await startWorker({ project, server, foreground: false }, program, preloaded);
    if (worker) return { pid: worker.identity.pid };
  }
  throw await refusalWithLog('The worker did not start.', logFile(project));
}

/** The caller's environment, for a process that runs in another folder. */
export function workerEnvironment(): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const [name, value] of Object.entries(env))
    if (value && NAMES_A_FILE.test(name)) env[name] = path.resolve(value);
  return env;
}

async function startWorker(
  args: WorkerArguments,
  program: string,
  preloaded?: ChildProcess,
): Promise<LeasedWorker | undefined> {
  const previous = await lastWorker(args.project.folder);
  const lastStartFailed = previous !== undefined && !(await becameReady(previous));
  const json = JSON.stringify(args);
  const child = preloaded?.stdin?.writable ? preloaded : await spawnWorker(args.project, [program, json]);
  child.stdin?.end(child === preloaded ? json : '');
  const identity = identify(child.pid);
  if (!identity) return undefined;
  // Taking the lease for it saves the wait for its libraries to load. If we die first, it takes the lease itself.
  const holder = await takeWorkerLease({ ...args, identity });
  if (!holder || !isSame(identity, holder.identity)) {
    child.kill('SIGKILL');
    return holder;
  }
  // A worker that can never start must end in a refusal, and not in restarts without end.
  return !lastStartFailed || (await survivesStart(holder, child)) ? holder : undefined;
}

async function spawnWorker(project: Project, argv: string[]): Promise<ChildProcess> {
  const log = openLog(project);
  const child = spawn(process.execPath, argv, {
    cwd: project.folder,
    env: workerEnvironment(),
    stdio: ['pipe', log, log],
    detached: true,
  });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
  child.stdin?.on('error', () => undefined);
  return child;
}

async function survivesStart(worker: LeasedWorker, child: ChildProcess): Promise<boolean> {
  const look = async (): Promise<'ready' | 'dead' | false> =>
    (await becameReady(worker)) ? 'ready' : (child.exitCode ?? child.signalCode) !== null && 'dead';
  return (await pollUntil(look, { everyMs: 25, withinMs: READY_WAIT_MS })) !== 'dead';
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

function onOtherServer({ identity, server }: LeasedWorker, wanted: Server): Refusal {
  const name = ({ address, namespace }: Server): string => `${address} (namespace ${namespace})`;
  return new Refusal({
    cause: `\`tidemill worker\`, process ${identity.pid}, uses Temporal at ${name(server)}, and this command uses ${name(wanted)}.`,
    remedy: 'Start that worker again with the same Temporal settings as this command.',
  });
}
