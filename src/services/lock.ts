// Seats that a process holds for as long as it lives.
import { setTimeout as sleep } from 'node:timers/promises';
import { leaveSeat, readSeat, type Seat, swapSeat } from '../concurrency/seat.ts';
import { type Identity, isAlive, ownIdentity } from '../jobs/identity.ts';

interface Holder {
  identity: Identity;
}

const POLL_MS = 25;

/** Does the work while no other caller, in any process, holds this folder. A holder that was killed holds nothing. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const holder = { identity: ownIdentity() };
  let seat;
  while (!(seat = await occupy(folder, holder))) await sleep(POLL_MS);
  try {
    return await work();
  } finally {
    await leaveSeat(seat);
  }
}

/** Gives undefined if a living process has the seat. */
export async function occupy(folder: string, holder: Holder): Promise<Seat<Holder> | undefined> {
  for (;;) {
    const seat = await readSeat<Holder>(folder);
    if (seat.lease && isAlive(seat.lease.identity)) return undefined;
    const taken = await swapSeat(seat, holder);
    if (taken) return taken;
  }
}
