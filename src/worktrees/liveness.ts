import path from 'node:path';
import { listFolder } from '../home/files.ts';
import { identify, isAlive } from '../jobs/identity.ts';
import { processTable } from '../jobs/process-table.ts';
import { hasRecord, readIdentity } from '../jobs/records.ts';

/** Whether one of the jobs directly inside the folder is running. */
export async function hasRunningJob(folder: string): Promise<boolean> {
  for (const name of await listFolder(folder)) {
    const job = path.join(folder, name);
    if (!hasRecord(job, 'exit') && (await hasRunner(job))) return true;
  }
  return false;
}

/** Whether processes that a finished job left behind are still being kept alive. */
export async function hasChildren(job: string): Promise<boolean> {
  return hasRecord(job, 'kept') && hasRunner(job);
}

/** Changes with a reboot. Not every system has an id for that, but its first process has a start time. */
export function thisBoot(): string {
  return `${processTable.boot()} ${identify(1)?.started ?? ''}`;
}

async function hasRunner(job: string): Promise<boolean> {
  const runner = (await readIdentity(job, 'claim')) ?? (await readIdentity(job, 'launch'));
  return runner ? isAlive(runner) : false;
}
