import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../domain/text.ts';
import { folderEntries, writeJson } from '../system/files.ts';
import { endProcess, isAlive, type ProcessIdentity } from '../system/process-identity.ts';
import {
  CLOSED,
  hasRecord,
  interruption,
  readIdentity,
  readResult,
  RECORD,
  recordFile,
} from './job-files.ts';
import type { JobResult } from './job.ts';
import { ProcessTree } from './process-tree.ts';
import { reserveRunner } from './runner-reuse.ts';
import { removeSandbox } from './sandbox/clean-up.ts';

// Time enough for a runner to end its tree and to let its conversation finish.
const RUNNER_GRACE_MS = 15_000;

/** Ends every job at or below the folder, and lets none start there again. Their result is `ended`. */
export async function endJobs(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(path.join(folder, CLOSED), '');
  } finally {
    // A full disk is no reason to leave an agent running.
    await interruptJobs(folder);
  }
}

/** Ends every job at or below the folder as a reboot would: their result is `lost`, and others may follow. */
export async function interruptJobs(folder: string): Promise<void> {
  const entries = await folderEntries(folder);
  const names = new Set(entries.map(({ name }) => name));
  // What lies in a worktree or below a job is the command's, and could be made to look like a job's records.
  const isOwn = !names.has('.git') && !names.has(RECORD.launch);
  const subfolders = isOwn ? entries.filter((entry) => entry.isDirectory()) : [];
  const isLive = names.has(RECORD.kept) || (names.has(RECORD.launch) && !names.has(RECORD.exit));
  await Promise.all([
    isLive && interruptJob(path.resolve(folder)),
    ...subfolders.map(({ name }) => interruptJobs(path.join(folder, name))),
  ]);
}

async function interruptJob(folder: string): Promise<void> {
  const launched = await readIdentity(folder, 'launch');
  await endRunner(folder, launched);
  if (!hasRecord(folder, 'claim')) return;
  const claimant = await readIdentity(folder, 'claim');
  await endRunner(folder, claimant);
  await recoverJob(folder, claimant);
}

async function endRunner(folder: string, runner: ProcessIdentity | undefined): Promise<void> {
  if (runner && reserveRunner(folder, runner)) await endProcess(runner, RUNNER_GRACE_MS);
}

/** Does what a dead runner left undone. Its processes end first, so that a worktree never has two writers. */
export async function recoverJob(folder: string, runner: ProcessIdentity | undefined): Promise<JobResult> {
  const recorded = await readResult(folder);
  if (recorded && !hasRecord(folder, 'kept')) return recorded;

  const command = runner && (await readIdentity(folder, 'command'));
  if (runner) await new ProcessTree(runner, command && isAlive(command) ? [command.pid] : []).end();
  const result = recorded ?? { ending: interruption(folder), durationMs: 0 };
  try {
    await removeSandbox(folder);
    await rm(recordFile(folder, 'kept'), { force: true });
    // A folder that was deleted stays deleted.
    if (!recorded && hasRecord(folder, 'claim')) await writeJson(recordFile(folder, 'exit'), result);
    return result;
  } catch (error) {
    return { ending: { kind: 'unrecorded', message: messageOf(error) }, durationMs: 0 };
  }
}
