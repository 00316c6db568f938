import { existsSync } from 'node:fs';
import { interruptJobs } from '../jobs/end-jobs.ts';
import { homePath, listProjectFolders, openHome } from '../system/home.ts';
import { endDevServer } from '../temporal/dev-server.ts';
import { announceDown } from '../temporal/down-marker.ts';
import { endWorker, livingWorker } from '../temporal/worker-lease.ts';

export interface TakenDown {
  workers: number;
  server: boolean;
}

/** Ends every process of a home, by default the user's. Live runs stay in the database, and go on as after a reboot. */
export async function takeDown(folder?: string): Promise<TakenDown> {
  if (!existsSync(folder ?? homePath())) return { workers: 0, server: false };
  const home = folder ?? (await openHome());
  await announceDown(home);
  const folders = await listProjectFolders(home);
  // Workers go first, since they would start new jobs in place of the interrupted ones.
  const workers = (await Promise.all(folders.map(livingWorker))).filter((worker) => worker !== undefined);
  await Promise.all(workers.map(endWorker));
  await Promise.all(folders.map(interruptJobs));
  return { workers: workers.length, server: await endDevServer(home) };
}
