import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { packageFile } from '../../src/home/package.ts';
import { identify } from '../../src/jobs/identity.ts';

export const alive = (pid: number) => identify(pid) !== undefined;

export const scratchFolder = () => realpathSync(mkdtempSync(path.join(tmpdir(), 'tidemill test-')));

export async function until<T>(probe: () => T | Promise<T>) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Never came true: ${probe}`);
}

/** Waits for a script's `echo $$ > FILE`. */
export const pidIn = (file: string) =>
  until(() => (existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0));

/** Makes a fixture that imports our sources into a program that Node can run. */
export async function bundle(fixture: string) {
  const outfile = packageFile('.cache', fixture.replace(/\.ts$/, '.js'));
  const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node' } as const;
  await build({ ...options, entryPoints: [packageFile(fixture)], outfile });
  return outfile;
}
