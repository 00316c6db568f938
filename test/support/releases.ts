// The released versions, which today's code must be able to take over from.
import envPaths from 'env-paths';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import { packageFile } from '../../src/system/package-files.ts';

export interface Release {
  /** That of its folders in test/releases and test/histories, which `npm run record` fills. */
  name: string;
  /** Added afterwards, since a commit cannot name itself. */
  commit?: string;
}

/** Oldest first. */
export const RELEASES: Release[] = [
  { name: '62eec09', commit: '62eec09ecda2fb874fa81af08b586c22e918ae16' },
  { name: '0.2.0' },
];

const CACHE = path.join(envPaths('tidemill', { suffix: '' }).cache, 'test-releases');

/** Builds a release from git's history, once for all checkouts and test workers, and gives the path of its CLI. */
export async function buildRelease({ commit, name }: Required<Release>): Promise<string> {
  const folder = path.join(CACHE, name);
  const built = path.join(folder, '.built');
  if (!existsSync(built)) {
    await mkdir(CACHE, { recursive: true });
    const options = { realpath: false, stale: 60_000, retries: { retries: 600, factor: 1 } };
    const unlock = await lockfile.lock(folder, options);
    try {
      if (!existsSync(built)) {
        await build(commit, folder);
        await writeFile(built, '');
      }
    } finally {
      await unlock();
    }
  }
  return path.join(folder, 'dist', 'tidemill.js');
}

async function build(commit: string, folder: string) {
  await ensureCommit(commit);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  await execa('git', ['archive', commit], { cwd: packageFile(), buffer: { stdout: false } }).pipe('tar', [
    '-xC',
    folder,
  ]);
  const npm = execa({ cwd: folder });
  await npm`npm ci --ignore-scripts --include=dev --prefer-offline --no-audit --no-fund`;
  await npm`npm run build`;
}

/** A shallow clone lacks the commit. */
async function ensureCommit(commit: string) {
  const git = execa({ cwd: packageFile(), reject: false, env: { GIT_TERMINAL_PROMPT: '0' } });
  if (!(await git`git cat-file -e ${commit}`).failed) return;
  const { failed, stderr } = await git`git fetch --no-tags origin ${commit}`;
  if (failed) {
    throw new Error(
      `This test builds the release ${commit}, which this checkout lacks and could not fetch. ` +
        `Run it in a clone with the whole history.\n${stderr}`,
    );
  }
}
