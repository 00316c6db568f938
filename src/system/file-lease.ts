// A lease that one holder has at a time, among any number of processes. Its folder holds numbered files, of which
// the highest counts. Only one process can create the next number, so a killed one leaves no lock behind.
import { rmSync } from 'node:fs';
import { truncate } from 'node:fs/promises';
import path from 'node:path';
import { parseJson } from '../domain/text.ts';
import { createAtomically, listFolder, readText, unlessMissing } from './files.ts';

export interface FileLease<Content> {
  folder: string;
  version: number;
  content?: Content;
}

export async function readLease<Content>(folder: string): Promise<FileLease<Content>> {
  for (;;) {
    const version = Math.max(0, ...(await versionsIn(folder)));
    const text = version === 0 ? '' : await readText(fileOf(folder, version));
    // One that a power cut has torn is free, like an empty one.
    if (text !== undefined) return { folder, version, content: parseJson(text) as Content | undefined };
  }
}

/** Compare-and-swap: gives nothing if the lease has changed since it was read. With no content, it frees it. */
export async function swapLease<Content>(
  { folder, version }: FileLease<Content>,
  content?: Content,
): Promise<FileLease<Content> | undefined> {
  const next = version + 1;
  if (!(await createAtomically(fileOf(folder, next), content ? JSON.stringify(content) : '')))
    return undefined;
  const versions = await versionsIn(folder);
  // The number may have been free only because it was used and tidied away long ago.
  if (Math.max(...versions) > next) return undefined;
  for (const old of versions.filter((each) => each < next)) rmSync(fileOf(folder, old), { force: true });
  return { folder, version: next, content };
}

/** Frees a lease that nobody else can have taken meanwhile. Unlike a swap, this works on a full disk. */
export async function releaseLease({ folder, version }: FileLease<unknown>): Promise<void> {
  await unlessMissing(truncate(fileOf(folder, version)));
}

async function versionsIn(folder: string): Promise<number[]> {
  return (await listFolder(folder)).filter((name) => /^\d+$/.test(name)).map(Number);
}

function fileOf(folder: string, version: number): string {
  return path.join(folder, String(version));
}
