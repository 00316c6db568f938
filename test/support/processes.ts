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

/** Linux gives no process a pid this high. */
const GONE = 2 ** 22;

/** The pid that a confined job's process has outside, given the job's mark and the pid that it has in there. */
export function hostPid(mark: string, inside: number) {
  // The sandbox's first process has the mark, and lives for as long as any other does.
  const confined = processTable.list().flatMap((entry) => {
    const [, pid] = pidsOf(entry.pid).slice(pidsOf(process.pid).length - 1);
    return pid ? { entry, pid, namespace: pidNamespaceOf(entry.pid) } : [];
  });
  const first = confined.find(({ entry, pid }) => pid === 1 && entry.environment().includes(mark));
  const found = confined.find(({ pid, namespace }) => pid === inside && namespace === first?.namespace);
  return found?.entry.pid ?? GONE;
}

/** One for each pid namespace that the process is in, outermost first. */
function pidsOf(pid: number) {
  const status = unlessGone(() => fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  return /^NSpid:\t(.*)/m.exec(status)?.[1].split('\t').map(Number) ?? [];
}

const pidNamespaceOf = (pid: number) => unlessGone(() => fs.readlinkSync(`/proc/${pid}/ns/pid`));

function unlessGone(read: () => string) {
  try {
    return read();
  } catch {
    return '';
  }
}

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
