import { readFile } from 'node:fs/promises';
import { packageFile } from '../system/package-files.ts';

/** The review page's script and style, as the build has left them. */
export async function readPageFiles(): Promise<{ script: string; style: string }> {
  const read = (name: string): Promise<string> => readFile(packageFile('dist', name), 'utf8');
  return { script: await read('page.js'), style: await read('page.css') };
}
