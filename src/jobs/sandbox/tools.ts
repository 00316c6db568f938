import which from 'which';
import { packageFile } from '../../system/package-files.ts';
import { absolutePath } from '../environment.ts';
import type { SandboxPlan } from './types.ts';

/** Throws if one is missing. */
export function findSandboxTools(): SandboxPlan['tools'] {
  if (process.platform === 'darwin') return { kind: 'seatbelt' };
  const listener = packageFile('dist', 'sandbox-listener.cjs');
  return { kind: 'bubblewrap', bwrap: findProgram('bwrap'), nsenter: findProgram('nsenter'), listener };
}

function findProgram(name: string): string {
  const found = which.sync(name, { path: `${absolutePath()}:/usr/bin`, nothrow: true });
  if (!found) throw new Error(`The sandbox needs ${name}, which is not on PATH.`);
  return found;
}
