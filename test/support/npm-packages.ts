import { execa } from 'execa';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { installOnce } from './install-once.ts';

/** Installs into this folder of the cache. Gives the folder of its programs. */
export async function installPackages(name: string, packages: string[]): Promise<string> {
  const installed = await installOnce(name, async (folder) => {
    await rm(path.join(folder, 'node_modules'), { recursive: true, force: true });
    const options = ['--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts=false'];
    await execa('npm', ['install', ...options, ...packages], { cwd: folder });
  });
  return path.join(installed, 'node_modules', '.bin');
}
