// The programs that tests need and cannot install. `environment.js` counts a test that lacks one as skipped.
import { spawnSync } from 'node:child_process';
import which from 'which';

const OTHER_NAMES: Record<string, string[]> = { chromium: ['chromium-browser', 'google-chrome'] };

/** For programs that may be installed and still be of no use. */
const TRIALS: Record<string, string[]> = {
  bwrap: ['--unshare-user', '--ro-bind', '/', '/', 'true'],
  cargo: ['--version'],
  unshare: ['--user', '--map-root-user', '--net', 'true'],
};

class MissingProgram extends Error {
  name = 'MissingProgram';
}

/** Ends the test that is running unless all these programs work. Gives the path of the first. */
export function need(...names: string[]): string {
  return names.map(findProgram)[0];
}

function findProgram(name: string) {
  const program = [name, ...(OTHER_NAMES[name] ?? [])]
    .map((one) => which.sync(one, { nothrow: true }))
    .find(Boolean);
  if (!program) throw new MissingProgram(`${name} is not installed`);
  if (TRIALS[name] && spawnSync(program, TRIALS[name]).status !== 0)
    throw new MissingProgram(`${name} does not work here`);
  return program;
}
