import path from 'node:path';
import which from 'which';
import { packageFile } from '../../system/package-files.ts';
import type { SandboxPlan } from './types.ts';

/** Throws if one is missing. */
export function findSandboxTools(): SandboxPlan['tools'] {
  if (process.platform === 'darwin') return { kind: 'seatbelt' };
  const listener = packageFile('dist', 'sandbox-listener.cjs');
  return { kind: 'bubblewrap', bwrap: findProgram('bwrap'), nsenter: findProgram('nsenter'), listener };
}

/** A relative entry of PATH could lead into a worktree. */
function findProgram(name: string): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  const found = which.sync(name, { path: [...folders, '/usr/bin'].join(path.delimiter), nothrow: true });
  if (!found) throw new Error(`The sandbox needs ${name}, which is not on PATH.`);
  return found;
}
