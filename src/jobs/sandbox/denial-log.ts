import path from 'node:path';
import { DENIAL_LOG } from '../../domain/sandbox.ts';
import { readText } from '../../system/files.ts';

/** What the sandbox refused the jobs of one step, each thing once. */
export async function readDenials(step: string): Promise<string[]> {
  return [...new Set((await readText(path.join(step, DENIAL_LOG)))?.split('\n').filter(Boolean))];
}
