import path from 'node:path';
import { readLease } from '../system/file-lease.ts';
import { takeIfFree } from '../system/file-lock.ts';
import { readJson, writeJson } from '../system/files.ts';
import type { Project } from '../system/home-layout.ts';
import { endProcess, isAlive, isSame, kill, type ProcessIdentity } from '../system/process-identity.ts';
import type { Server } from './server.ts';

/** What a worker is started for. It is the one argument of `dist/worker.js`, as JSON, or with `-` its stdin. */
export interface WorkerArguments {
  project: Project;
  server: Server;
  /** Started by `tidemill worker`: it stays when idle, and no run replaces it. */
  foreground: boolean;
  /** The git remote through which it takes stories of other machines' runs. */
  remote?: string;
}

export interface LeasedWorker extends WorkerArguments {
  identity: ProcessIdentity;
}

export const WORKER_GRACE_MS = 3000;

/** Takes the project's lease for this worker unless it is taken, and gives whoever has it then. */
export async function takeWorkerLease(worker: LeasedWorker): Promise<LeasedWorker | undefined> {
  const { folder } = worker.project;
  return (await takeIfFree(leaseFolder(folder), worker)) ? worker : livingWorker(folder);
}

export async function livingWorker(projectFolder: string): Promise<LeasedWorker | undefined> {
  const worker = await lastWorker(projectFolder);
  return worker && isAlive(worker.identity) ? worker : undefined;
}

/** Whoever took the lease last, alive or not. */
export async function lastWorker(projectFolder: string): Promise<LeasedWorker | undefined> {
  return (await readLease<LeasedWorker>(leaseFolder(projectFolder))).content;
}

export async function endWorker({ identity, foreground }: LeasedWorker): Promise<void> {
  await endProcess(identity, WORKER_GRACE_MS);
  // Its git commands are in its group, and its jobs are not.
  if (!foreground) kill(-identity.pid, 'SIGTERM');
}

export function markReady({ project, identity }: LeasedWorker, warnings: string[]): Promise<void> {
  return writeJson(readyFile(project), { ...identity, warnings });
}

/** What the living worker found amiss when it started. */
export async function workerWarnings(project: Project): Promise<string[]> {
  const ready = await readJson<ProcessIdentity & { warnings?: string[] }>(readyFile(project));
  return ready?.warnings?.length && isAlive(ready) ? ready.warnings : [];
}

export async function becameReady({ project, identity }: LeasedWorker): Promise<boolean> {
  return isSame(identity, await readJson(readyFile(project)));
}

function leaseFolder(projectFolder: string): string {
  return path.join(projectFolder, 'worker', 'seat');
}

function readyFile(project: Project): string {
  return path.join(project.folder, 'worker', 'ready.json');
}
