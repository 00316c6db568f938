import { open } from 'node:fs/promises';
import { unlessMissing } from '../home/files.ts';
import { logFile, type LogName } from './records.ts';

/** The end of a job's log, also while it runs. */
export function readLog(folder: string, name: LogName, { maxBytes }: { maxBytes: number }): Promise<string> {
  return readEnd(logFile(folder, name), maxBytes);
}

/** A missing file is empty. */
export async function readEnd(file: string, maxBytes: number): Promise<string> {
  const handle = await unlessMissing(open(file));
  if (!handle) return '';
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) return '';
    const length = Math.min(stats.size, maxBytes);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, stats.size - length);
    const text = buffer.toString('utf8', 0, bytesRead);
    // The cut may have fallen inside a character.
    return length < stats.size ? text.replace(/^\uFFFD{1,3}/, '') : text;
  } finally {
    await handle.close();
  }
}
