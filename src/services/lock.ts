import { setTimeout as sleep } from 'node:timers/promises';
import { ownIdentity } from '../jobs/identity.ts';
import { takeSeat } from './seat.ts';

const POLL_MS = 25;

/** Does the work while no other caller, in any process, holds this folder. A holder that was killed holds nothing. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const holder = { identity: ownIdentity() };
  let leave;
  while (!(leave = await takeSeat(folder, holder))) await sleep(POLL_MS);
  try {
    return await work();
  } finally {
    await leave();
  }
}
