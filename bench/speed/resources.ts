// The CPU time and memory that a run takes. Unlike the clock, they hardly change with the machine's other work.
import { execa } from 'execa';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTable } from '../../src/system/process-table.ts';
import { workerOf } from '../../test/support/processes.ts';
import type { Project } from '../../test/support/project.ts';
import { sum } from './figure.ts';

const TICKS_A_SECOND = 100;

/**
 * Watches from the first agent call until the command ends. `cpuSeconds` is that of the command, the server, the
 * worker and all their children, and is 0 on a system without /proc. `memory` is the worker's peak resident size.
 */
export async function watchResources(project: Project, command: Promise<unknown> & { pid?: number }) {
  let isOver = false;
  const over = command.then(() => (isOver = true));
  while (!isOver && project.note('calls') === undefined) await sleep(50);
  const before = cpuOfHome(project);
  let [ofCommand, memory] = [0, 0];
  for (; !isOver; await Promise.race([over, sleep(1000)])) {
    // Its time cannot be read once it has ended.
    ofCommand = cpuOf(command.pid!) || ofCommand;
    memory = Math.max(memory, await memoryOf(await workerOf(project)));
  }
  return { cpuSeconds: cpuOfHome(project) + ofCommand - before, memory };
}

/** Of the processes whose environment names the home, and of their descendants. */
function cpuOfHome({ home }: Project) {
  const all = processTable.list();
  const own = new Set(all.filter((entry) => entry.environment().includes(home.folder)).map(({ pid }) => pid));
  for (const pid of own) for (const child of all) if (child.parent === pid) own.add(child.pid);
  return sum([...own].map(cpuOf));
}

/** A process's own time, and that of its children that have ended. */
function cpuOf(pid: number) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return sum(fields.slice(11, 15).map(Number)) / TICKS_A_SECOND;
  } catch {
    return 0;
  }
}

async function memoryOf(pid: number | undefined) {
  if (!pid) return 0;
  const { stdout } = await execa('ps', ['-o', 'rss=', '-p', String(pid)], { reject: false });
  return Number(stdout) * 1024;
}
