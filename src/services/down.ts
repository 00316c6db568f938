import path from 'node:path';
import { readJson, writeJson } from '../home/files.ts';
import { interruptJobs } from '../jobs/end-jobs.ts';
import { endDevServer } from './dev-server.ts';
import { listProjectFolders } from './home.ts';
import { endWorker, livingWorker } from './worker-seat.ts';

export interface TakenDown {
  workers: number;
  server: boolean;
}

/** Ends every process of the home. Live runs stay in the database, and go on as after a reboot. */
export async function takeDown(home: string): Promise<TakenDown> {
  // A full disk is no reason to leave anything running.
  await writeJson(noticeFile(home), Date.now()).catch(() => undefined);
  const folders = await listProjectFolders(home);
  // Workers go first, since they would start new jobs in place of the interrupted ones.
  const workers = (await Promise.all(folders.map(livingWorker))).filter((worker) => worker !== undefined);
  await Promise.all(workers.map(endWorker));
  await Promise.all(folders.map(interruptJobs));
  return { workers: workers.length, server: await endDevServer(home) };
}

/** Tells an attached `run` that the services were ended on purpose, and are not to be started again. */
export async function wasTakenDown(home: string, since: number): Promise<boolean> {
  return ((await readJson<number>(noticeFile(home))) ?? 0) >= since;
}

function noticeFile(home: string): string {
  return path.join(home, 'down.json');
}
