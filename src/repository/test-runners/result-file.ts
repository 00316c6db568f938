import { readFile, stat } from 'node:fs/promises';

const MOST_BYTES = 64 * 1024 * 1024;

/** One that is huge or cannot be read counts as empty, so that the check still gets its verdict. */
export async function readResultFile(file: string): Promise<Buffer> {
  try {
    const stats = await stat(file);
    return stats.isFile() && stats.size <= MOST_BYTES ? await readFile(file) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}
