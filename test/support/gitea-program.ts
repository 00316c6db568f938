import { execa } from 'execa';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { installOnce } from './install-once.ts';
import { need } from './needs.ts';

const VERSION = '1.25.5';

/** Gives the program's path. Debian has no Gitea. */
export async function installGitea(): Promise<string> {
  const installed = await installOnce(`test-forges/gitea-${VERSION}`, async (folder) => {
    const prefix = path.join(folder, 'env');
    await rm(prefix, { recursive: true, force: true });
    await execa(need('micromamba'), ['create', '-qy', '-p', prefix, '-c', 'conda-forge', `gitea=${VERSION}`]);
  });
  return path.join(installed, 'env', 'bin', 'gitea');
}
