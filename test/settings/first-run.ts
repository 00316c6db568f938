import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { packageFile } from '../../src/system/package-files.ts';
import { type Files, folderWith } from './test-checkout.ts';

/** A machine with only git, a shell and these programs, so that no real agent is ever found. */
export function machineWith(programs: Files = {}) {
  const bin = folderWith(programs);
  for (const name of ['git', 'sh']) symlinkSync(which.sync(name), path.join(bin, name));
  const env = { PATH: bin, HOME: folderWith(), TIDEMILL_HOME: folderWith() };
  const tidemill = (cwd: string, args: string[], more = {}) =>
    spawnSync(process.execPath, [packageFile('dist/tidemill.js'), ...args], {
      cwd,
      env: { ...env, ...more },
      encoding: 'utf8',
    });
  return { env, tidemill };
}
