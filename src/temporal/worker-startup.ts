import { text } from 'node:stream/consumers';
import { Refusal } from '../domain/refusal.ts';
import { isSame, ownIdentity } from '../system/process-identity.ts';
import { findServer } from './server.ts';
import {
  endWorker,
  lastWorker,
  type LeasedWorker,
  markReady,
  takeWorkerLease,
  WORKER_GRACE_MS,
  type WorkerArguments,
} from './worker-lease.ts';

const CHECK_MS = 1000;

/** For `dist/worker.js`: takes the project's worker lease, or exits if another worker has it. Call `ready` once it polls. */
export async function becomeWorker(): Promise<
  WorkerArguments & { ready(warnings?: string[]): Promise<void> }
> {
  const args = await readArguments();
  // On a full disk it must go on without its log, to say why the stories stop.
  for (const log of [process.stdout, process.stderr]) log.on('error', () => undefined);
  if (!args.foreground) process.on('uncaughtException', exitWithReason);
  const self = { ...args, identity: ownIdentity() };
  for (;;) {
    const holder = await takeWorkerLease(self);
    if (!holder) continue;
    if (isSame(self.identity, holder.identity)) break;
    if (!self.foreground) process.exit(0);
    if (holder.foreground) throw alreadyRunning(holder);
    await endWorker(holder);
  }
  exitWhenUseless(self);
  return { ...args, ready: (warnings = []) => markReady(self, warnings) };
}

async function readArguments(): Promise<WorkerArguments> {
  const argument = process.argv[2] === '-' ? await text(process.stdin) : process.argv[2];
  // It was preloaded, and is not needed.
  if (argument === '') process.exit(0);
  if (argument) return JSON.parse(argument) as WorkerArguments;
  throw new Refusal({ cause: 'This program is not started by hand.', remedy: 'Run `tidemill worker`.' });
}

/** The end of the log is what a command shows of a worker that did not start. */
function exitWithReason(error: unknown): never {
  console.error(error instanceof Refusal ? error.message : error);
  process.exit(1);
}

function exitWhenUseless(self: LeasedWorker): void {
  const timer = setInterval(() => {
    isUseless(self).then(exitIf, () => undefined);
  }, CHECK_MS).unref();

  function exitIf(isDue: boolean): void {
    if (!isDue) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), WORKER_GRACE_MS).unref();
  }
}

async function isUseless({ project, identity, server }: LeasedWorker): Promise<boolean> {
  // The lease goes when the home is deleted, and after that not even `tidemill down` could find this process.
  if (!isSame(identity, (await lastWorker(project.folder))?.identity)) return true;
  // If the home's server has come back on another port, a worker that stayed would keep a working one from starting.
  const current = server.pid === null ? undefined : await findServer(project.home);
  return current !== undefined && current.address !== server.address;
}

function alreadyRunning({ project, identity }: LeasedWorker): Refusal {
  return new Refusal({
    cause: `\`tidemill worker\` already runs for ${project.root}, as process ${identity.pid}.`,
    remedy: 'Stop that one first.',
  });
}
