import { open } from 'node:fs/promises';
import { unlessMissing } from '../system/files.ts';
import { logFile, type LogName } from './job-files.ts';

/** The end of a job's log, also while it runs. */
export function readLog(folder: string, name: LogName, { maxBytes }: { maxBytes: number }): Promise<string> {
  return readEnd(logFile(folder, name), maxBytes);
}

/** A missing file is empty. */
export async function readEnd(file: string, maxBytes: number): Promise<string> {
  const end = (await readFrom(file, -maxBytes)) ?? Buffer.alloc(0);
  // The cut may have fallen inside a character.
  return end.length < maxBytes ? end.toString() : end.toString().replace(/^\uFFFD{1,3}/, '');
}

/** The bytes of a file that may still grow, from an offset on. A negative one counts from the end. */
export async function readFrom(file: string, offset: number): Promise<Buffer | undefined> {
  const handle = await unlessMissing(open(file));
  if (!handle) return undefined;
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) return undefined;
    const start = offset < 0 ? Math.max(0, stats.size + offset) : Math.min(offset, stats.size);
    const buffer = Buffer.alloc(stats.size - start);
    const { bytesRead } = await handle.read({ buffer, position: start });
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
