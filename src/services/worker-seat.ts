import path from 'node:path';
import { readSeat } from '../concurrency/seat.ts';
import { readJson, writeJson } from '../home/files.ts';
import type { Project } from '../home/layout.ts';
import { endProcess, type Identity, isAlive, isSame, kill } from '../jobs/identity.ts';
import { occupy } from './lock.ts';
import type { Server } from './server.ts';

/** What a worker is started for. It is the one argument of `dist/worker.js`, as JSON. */
export interface Assignment {
  project: Project;
  server: Server;
  /** Started by `tidemill worker`: it stays when idle, and no run replaces it. */
  foreground: boolean;
  /** The git remote through which it takes stories of other machines' runs. */
  remote?: string;
}

export interface SeatedWorker extends Assignment {
  identity: Identity;
}

export const WORKER_GRACE_MS = 3000;

/** Takes the project's seat for this worker unless it is taken, and gives whoever has it then. */
export async function seatWorker(worker: SeatedWorker): Promise<SeatedWorker | undefined> {
  const { folder } = worker.project;
  return (await occupy(seatOf(folder), worker)) ? worker : livingWorker(folder);
}

export async function livingWorker(projectFolder: string): Promise<SeatedWorker | undefined> {
  const worker = await lastWorker(projectFolder);
  return worker && isAlive(worker.identity) ? worker : undefined;
}

/** Whoever took the seat last, alive or not. */
export async function lastWorker(projectFolder: string): Promise<SeatedWorker | undefined> {
  return (await readSeat<SeatedWorker>(seatOf(projectFolder))).lease;
}

export async function endWorker({ identity, foreground }: SeatedWorker): Promise<void> {
  await endProcess(identity, WORKER_GRACE_MS);
  // Its git commands are in its group, and its jobs are not.
  if (!foreground) kill(-identity.pid, 'SIGTERM');
}

export function markReady({ project, identity }: SeatedWorker): Promise<void> {
  return writeJson(readyFile(project), identity);
}

export async function gotReady({ project, identity }: SeatedWorker): Promise<boolean> {
  return isSame(identity, await readJson(readyFile(project)));
}

function seatOf(projectFolder: string): string {
  return path.join(projectFolder, 'worker', 'seat');
}

function readyFile(project: Project): string {
  return path.join(project.folder, 'worker', 'ready.json');
}
