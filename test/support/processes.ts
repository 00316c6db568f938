// Finds a home's processes by what it has recorded of them and by its path in their environment, never by name.
import fs from 'node:fs';
import path from 'node:path';
import { projectOf } from '../../src/system/home-layout.ts';
import { type ProcessEntry, processTable } from '../../src/system/process-table.ts';
import { findDevServer } from '../../src/temporal/dev-server.ts';
import { livingWorker } from '../../src/temporal/worker-lease.ts';
import { type Home } from './home.ts';
import { BRANCH, type Project } from './project.ts';

export const isAlive = (pid: number) => processTable.find(pid) !== undefined;

export const folderOf = ({ home, root }: Project) => projectOf(home.state, root, BRANCH).folder;

export async function workerOf(project: Project) {
  return (await livingWorker(folderOf(project)))?.identity.pid;
}

export async function serverOf(home: Home) {
  return (await findDevServer(home.state))?.identity.pid;
}

/** Puts a folder of the project's own first on its PATH, the one variable that every process of it inherits. */
export function markProcesses(project: Project) {
  const bin = path.join(project.notes, 'bin');
  fs.mkdirSync(bin);
  project.env.PATH = `${bin}${path.delimiter}${project.env.PATH}`;
  return {
    bin,
    list: (): ProcessEntry[] => processTable.list().filter((entry) => entry.environment().includes(bin)),
  };
}

/** Says whether the process was there to be signalled. */
export function signal(pid: number | undefined, name: NodeJS.Signals = 'SIGKILL') {
  try {
    return pid !== undefined && process.kill(pid, name);
  } catch {
    return false;
  }
}
