import { existsSync } from 'node:fs';
import path from 'node:path';
import { listFolder, readJson } from '../system/files.ts';
import { isAlive, type ProcessIdentity } from '../system/process-identity.ts';
import type { JobEnding, JobResult } from './job.ts';

/** The files of a job's folder, in the order in which they appear. */
export const RECORD = {
  /** The identity of the latest runner, written before it is told its job. */
  launch: 'job-launch.json',
  /** The identity of the one runner that may start the command. */
  claim: 'job-claim.json',
  /** The identity of the command. */
  command: 'job-command.json',
  /** Exists while what the command left behind is kept alive. */
  kept: 'job-kept',
  /** The `JobResult`. */
  exit: 'job-exit.json',
};

/** No job starts at or below a folder that holds this file. */
export const CLOSED = 'jobs-closed';

export type LogName = 'stdout' | 'stderr';

export function logFile(folder: string, name: LogName): string {
  return path.join(folder, `${name}.log`);
}

export function recordFile(folder: string, record: keyof typeof RECORD): string {
  return path.join(folder, RECORD[record]);
}

export function hasRecord(folder: string, record: keyof typeof RECORD): boolean {
  return existsSync(recordFile(folder, record));
}

export function readIdentity(
  folder: string,
  record: 'launch' | 'claim' | 'command',
): Promise<ProcessIdentity | undefined> {
  return readJson(recordFile(folder, record));
}

export function readResult(folder: string): Promise<JobResult | undefined> {
  return readJson(recordFile(folder, 'exit'));
}

export function isClosed(folder: string): boolean {
  const parent = path.dirname(folder);
  return existsSync(path.join(folder, CLOSED)) || (parent !== folder && isClosed(parent));
}

/** A job that was cut short is over for good in a closed folder. Anywhere else it is as after a reboot. */
export function interruption(folder: string): JobEnding {
  return { kind: isClosed(folder) ? 'ended' : 'lost' };
}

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

async function hasRunner(job: string): Promise<boolean> {
  const runner = (await readIdentity(job, 'claim')) ?? (await readIdentity(job, 'launch'));
  return runner ? isAlive(runner) : false;
}
