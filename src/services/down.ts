import { interruptJobs } from '../jobs/end-jobs.ts';
import { endDevServer } from './dev-server.ts';
import { announceDown } from './down-notice.ts';
import { listProjectFolders } from './home.ts';
import { endWorker, livingWorker } from './worker-seat.ts';

export interface TakenDown {
  workers: number;
  server: boolean;
}

/** Ends every process of the home. Live runs stay in the database, and go on as after a reboot. */
export async function takeDown(home: string): Promise<TakenDown> {
  await announceDown(home);
  const folders = await listProjectFolders(home);
  // Workers go first, since they would start new jobs in place of the interrupted ones.
  const workers = (await Promise.all(folders.map(livingWorker))).filter((worker) => worker !== undefined);
  await Promise.all(workers.map(endWorker));
  await Promise.all(folders.map(interruptJobs));
  return { workers: workers.length, server: await endDevServer(home) };
}
