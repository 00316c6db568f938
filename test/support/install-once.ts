import envPaths from 'env-paths';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import lockfile from 'proper-lockfile';

/** Fills this folder of the cache, once for all checkouts and test workers, and gives its path. */
export async function installOnce(name: string, install: (folder: string) => Promise<void>): Promise<string> {
  const folder = path.join(envPaths('tidemill', { suffix: '' }).cache, name);
  const installed = path.join(folder, '.installed');
  if (!existsSync(installed)) {
    await mkdir(folder, { recursive: true });
    const release = await lockfile.lock(folder, { stale: 60_000, retries: { retries: 600, factor: 1 } });
    try {
      if (!existsSync(installed)) {
        await install(folder);
        await writeFile(installed, '');
      }
    } finally {
      await release();
    }
  }
  return folder;
}
