import envPaths from 'env-paths';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import lockfile from 'proper-lockfile';

/** Installs into this folder of the cache, once for all checkouts and test workers. Gives the folder of its programs. */
export async function installPackages(name: string, packages: string[]): Promise<string> {
  const folder = path.join(envPaths('tidemill', { suffix: '' }).cache, name);
  const installed = path.join(folder, '.installed');
  if (!existsSync(installed)) {
    await mkdir(folder, { recursive: true });
    const release = await lockfile.lock(folder, { stale: 60_000, retries: { retries: 600, factor: 1 } });
    try {
      if (!existsSync(installed)) {
        await rm(path.join(folder, 'node_modules'), { recursive: true, force: true });
        const options = ['--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts=false'];
        await execa('npm', ['install', ...options, ...packages], { cwd: folder });
        await writeFile(installed, '');
      }
    } finally {
      await release();
    }
  }
  return path.join(folder, 'node_modules', '.bin');
}
