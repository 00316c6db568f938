// File leases that a process holds for as long as it lives.
import { type FileLease, readLease, releaseLease, swapLease } from './file-lease.ts';
import { pollUntil } from './poll.ts';
import { isAlive, ownIdentity, type ProcessIdentity } from './process-identity.ts';

interface Holder {
  identity: ProcessIdentity;
}

/** Does the work while no other caller, in any process, holds this folder. A holder that was killed holds nothing. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const holder = { identity: ownIdentity() };
  const lease = await pollUntil(() => takeIfFree(folder, holder), { everyMs: 25 });
  try {
    return await work();
  } finally {
    await releaseLease(lease);
  }
}

/** Gives undefined if a living process has the lease. */
export async function takeIfFree(folder: string, holder: Holder): Promise<FileLease<Holder> | undefined> {
  for (;;) {
    const lease = await readLease<Holder>(folder);
    if (lease.content && isAlive(lease.content.identity)) return undefined;
    const taken = await swapLease(lease, holder);
    if (taken) return taken;
  }
}
