import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { createAtomically, digest, listFolder, removeDespiteModes } from '../../system/files.ts';
import type { LeasedWorktree } from './types.ts';

/** Where a pooled worktree is. Its files may not exist yet. */
export interface WorktreeLocation {
  pool: Pool;
  /** Unique in the home. */
  slot: number;
  path: string;
  /** Tidemill's own records of it, out of an agent's way: lease, index, state and set-up jobs. */
  records: string;
}

/** What is changed in set-up's folders outlasts a reset. So judges, who have a shell, share no worktree with writers. */
export type AgentPool = 'agent' | 'judge';
export type Pool = AgentPool | 'check';

// Above most services' default ports, and below the ephemeral range of Linux and macOS.
const FIRST_PORT = 12_000;
const PORTS_PER_SLOT = 20;
const RANGES = 750;

export async function listLocations(folder: string): Promise<WorktreeLocation[]> {
  const names = await listFolder(path.join(folder, 'pool'));
  return names
    .flatMap((name) => {
      const [, pool, slot] = /^(agent|judge|check)-(\d+)$/.exec(name) ?? [];
      return pool ? [locationOf(folder, pool as Pool, Number(slot))] : [];
    })
    .sort((a, b) => a.slot - b.slot);
}

export async function addLocation(home: string, folder: string, pool: Pool): Promise<WorktreeLocation> {
  const taken = new Set(await listFolder(path.join(home, 'slots')));
  for (let slot = 1; ; slot++) {
    if (taken.has(String(slot)) || !(await createAtomically(slotFile(home, slot), folder))) continue;
    const location = locationOf(folder, pool, slot);
    await mkdir(location.records, { recursive: true });
    return location;
  }
}

export async function removeLocation(home: string, location: WorktreeLocation): Promise<void> {
  // The lease goes in one step with the rest, so that the worktree never looks free.
  const gone = `${location.records}.${randomUUID()}`;
  await rename(location.records, gone);
  await removeDespiteModes(gone);
  await rm(slotFile(home, location.slot), { force: true });
}

export function variablesOf(worktree: LeasedWorktree): Record<string, string> {
  return { TIDEMILL_SLOT: String(worktree.slot), TIDEMILL_PORT: String(portsOf(worktree)[0]) };
}

/** Each home starts at a range of its own, so that two homes seldom meet. */
export function portsOf({ home, slot }: LeasedWorktree): number[] {
  const range = (Number.parseInt(digest(home, 8), 16) + slot) % RANGES;
  return Array.from({ length: PORTS_PER_SLOT }, (_, index) => FIRST_PORT + range * PORTS_PER_SLOT + index);
}

/** Holds what the worktree's confined jobs share. */
export function sandboxStore({ records }: WorktreeLocation): string {
  return path.join(records, 'sandbox');
}

function locationOf(folder: string, pool: Pool, slot: number): WorktreeLocation {
  // Docker Compose names a project after its folder, so no two worktrees of a home have the same name.
  const name = `${pool}-${slot}`;
  return { pool, slot, path: path.join(folder, 'worktrees', name), records: path.join(folder, 'pool', name) };
}

function slotFile(home: string, slot: number): string {
  return path.join(home, 'slots', String(slot));
}
