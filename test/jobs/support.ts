import { build } from 'esbuild';
import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { identify } from '../../src/system/process-identity.ts';
import { until } from '../support/until.ts';

export const alive = (pid: number) => identify(pid) !== undefined;

export const scratchFolder = () => realpathSync(mkdtempSync(path.join(tmpdir(), 'tidemill test-')));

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
