// The programs that tests need and cannot install. Without one, its tests are skipped, which fails `.ci/run`.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import which from 'which';

const OTHER_NAMES: Record<string, string[]> = { chromium: ['chromium-browser', 'google-chrome'] };

/** For programs that may be installed and still be of no use. */
const TRIALS: Record<string, string[]> = {
  bwrap: ['--unshare-user', '--ro-bind', '/', '/', 'true'],
  cargo: ['--version'],
};

const known = new Map<string, boolean>();

/** Jest's `test`, or `test.skip` if one of the programs is missing. */
export const testWith = (programs: string[] = []) => (programs.every(isUsable) ? test : test.skip);

export const describeWith = (programs: string[] = []) =>
  programs.every(isUsable) ? describe : describe.skip;

export function findProgram(name: string): string {
  const program = lookUp(name);
  if (!program) throw new Error(`This test needs ${name} on PATH.`);
  return program;
}

function lookUp(name: string) {
  return [name, ...(OTHER_NAMES[name] ?? [])].map((one) => which.sync(one, { nothrow: true })).find(Boolean);
}

function isUsable(name: string) {
  if (!known.has(name)) {
    const fault = faultOf(name);
    known.set(name, !fault);
    const file = path.relative('.', expect.getState().testPath ?? '');
    if (fault) process.stderr.write(`Skipping the tests in ${file} that need ${name}, which ${fault}.\n`);
  }
  return known.get(name);
}

function faultOf(name: string) {
  const program = lookUp(name);
  if (!program) return 'is not installed';
  return TRIALS[name] && spawnSync(program, TRIALS[name]).status !== 0 ? 'does not work here' : undefined;
}
