import { mkdir, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../home/files.ts';
import { endProcess } from './identity.ts';
import { CLOSED, hasRecord, readIdentity, RECORD } from './records.ts';
import { settle } from './settle.ts';

// Time enough for a runner to end its tree and to hear out its attendant.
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
  const entries = (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [];
  const names = new Set(entries.map(({ name }) => name));
  const isWorktree = names.has('.git');
  const subfolders = isWorktree ? [] : entries.filter((entry) => entry.isDirectory());
  const isLive = names.has(RECORD.kept) || (names.has(RECORD.launch) && !names.has(RECORD.exit));
  await Promise.all([
    isLive && interruptJob(path.resolve(folder)),
    ...subfolders.map(({ name }) => interruptJobs(path.join(folder, name))),
  ]);
}

async function interruptJob(folder: string): Promise<void> {
  const launched = await readIdentity(folder, 'launch');
  if (launched) await endProcess(launched, RUNNER_GRACE_MS);
  if (!hasRecord(folder, 'claim')) return;
  const claimant = await readIdentity(folder, 'claim');
  if (claimant) await endProcess(claimant, RUNNER_GRACE_MS);
  await settle(folder, claimant);
}
