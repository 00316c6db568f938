import { statSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '../../domain/settings.ts';
import { readJson, writeJson } from '../../system/files.ts';
import type { Checkout } from './checkout.ts';
import type { WorktreeLocation } from './locations.ts';

/** What a worktree holds. Only the holder of its lease changes this. */
export interface WorktreeState {
  /** The last prepare, if it finished, and its step's folder. `request` names who asked for which commit, unless set-up failed. */
  prepared?: { id: string; request?: string; step?: string };
  /** The repository's own checkout, then those of its submodules. */
  checkouts: Checkout[];
  /** The set-up commands that have succeeded here. */
  steps: SetupStep[];
  /** The set-up command that is running, or that failed. It has no request once it is abandoned. */
  pending?: { request?: string; id: string; folder: string; plan: SetupPlan };
  /** What `copy` and `setup` made. A path that ends in a slash stands for all that the folder holds. */
  made: string[];
  /** The names that `setup` left in the sandbox's `/tmp`. */
  temporary?: string[];
  copies?: Copies;
  /** The commands that are owed when the worktree is given up. */
  teardown?: { id: string; commands: Settings['teardown']; base: string; boot: string };
}

export interface SetupStep {
  /** Of the command and its inputs. */
  fingerprint: string;
  /** Holds its jobs. */
  folder: string;
  /** Its job, if that left processes running. */
  serving?: string;
}

/** What a prepare has left to do once the files are in place. */
export interface SetupPlan extends Omit<Copies, 'editedBySetup'> {
  fingerprints: string[];
  runsSetup: boolean;
  copied: string[];
}

export interface Copies {
  /** The digest of the originals. */
  content: string;
  /** Tells whether anything has touched the copies since set-up. */
  stamp: string;
  editedBySetup: boolean;
}

export async function readState(location: WorktreeLocation): Promise<WorktreeState> {
  return (await readJson<WorktreeState>(stateFile(location))) ?? { checkouts: [], steps: [], made: [] };
}

export async function saveState(location: WorktreeLocation, state: WorktreeState): Promise<void> {
  // Replacing a file makes some file systems write it out at once, which costs far more than reading it.
  const saved = await readJson(stateFile(location));
  if (JSON.stringify(saved) !== JSON.stringify(state)) await writeJson(stateFile(location), state);
}

/** By the disk's clock, which is also that of the worktree's files. */
export function lastSavedAt(location: WorktreeLocation): number {
  return statSync(stateFile(location)).mtimeMs;
}

/** Whether a set-up command has left processes running. */
export function hasServer({ steps }: WorktreeState): boolean {
  return steps.some(({ serving }) => serving);
}

export function setupFolder(location: WorktreeLocation): string {
  return path.join(location.records, 'setup');
}

function stateFile(location: WorktreeLocation): string {
  return path.join(location.records, 'state.json');
}
