// Something that has one lease at a time, among any number of processes. Its folder holds numbered files, of which
// the highest counts. Only one process can create the next number, so a killed one leaves no lock behind.
import { rm, truncate } from 'node:fs/promises';
import path from 'node:path';
import { createAtomically, listFolder, readText, unlessMissing } from '../home/files.ts';

export interface Seat<Lease> {
  folder: string;
  version: number;
  lease?: Lease;
}

export async function readSeat<Lease>(folder: string): Promise<Seat<Lease>> {
  for (;;) {
    const version = Math.max(0, ...(await versionsIn(folder)));
    const text = version === 0 ? '' : await readText(fileOf(folder, version));
    if (text !== undefined) return { folder, version, lease: text ? (JSON.parse(text) as Lease) : undefined };
  }
}

/** Compare-and-swap: gives nothing if the seat has changed since it was read. No lease frees it. */
export async function swapSeat<Lease>(
  { folder, version }: Seat<Lease>,
  lease?: Lease,
): Promise<Seat<Lease> | undefined> {
  const next = version + 1;
  if (!(await createAtomically(fileOf(folder, next), lease ? JSON.stringify(lease) : ''))) return undefined;
  const versions = await versionsIn(folder);
  // The number may have been free only because it was used and tidied away long ago.
  if (Math.max(...versions) > next) return undefined;
  for (const old of versions.filter((each) => each < next)) await rm(fileOf(folder, old), { force: true });
  return { folder, version: next, lease };
}

/** Frees a seat that nobody else can have taken meanwhile. Unlike a swap, this works on a full disk. */
export async function leaveSeat({ folder, version }: Seat<unknown>): Promise<void> {
  await unlessMissing(truncate(fileOf(folder, version)));
}

async function versionsIn(folder: string): Promise<number[]> {
  return (await listFolder(folder)).filter((name) => /^\d+$/.test(name)).map(Number);
}

function fileOf(folder: string, version: number): string {
  return path.join(folder, String(version));
}
