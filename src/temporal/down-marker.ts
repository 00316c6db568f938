import path from 'node:path';
import { readJson, writeJson } from '../system/files.ts';

export async function announceDown(home: string): Promise<void> {
  // A full disk is no reason to leave anything running.
  await writeJson(markerFile(home), Date.now()).catch(() => undefined);
}

/** Whether the services were ended on purpose since then, and so are not to be started again. */
export async function wasTakenDown(home: string, since: number): Promise<boolean> {
  return ((await readJson<number>(markerFile(home))) ?? 0) >= since;
}

function markerFile(home: string): string {
  return path.join(home, 'down.json');
}
