import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.ts';
import type { Project } from '../system/home-layout.ts';
import { errorOfDescribing } from './connection.ts';
import { endIfDamaged } from './dev-server.ts';
import { wasTakenDown } from './down-marker.ts';
import { ensureServer } from './server.ts';

const SLOW_CALL_MS = 2000;
const FEWEST_FREE_BYTES = 1_000_000;

/** Waits for an answer from the home's own server. While none comes, it replaces a dead or damaged one, or says what stops it. */
export async function restartingServer<T>(project: Project, answer: Promise<T>): Promise<T> {
  const answered = new AbortController();
  try {
    return await Promise.race([answer, restartWhileWaiting(project, answered.signal)]);
  } finally {
    answered.abort();
  }
}

async function restartWhileWaiting({ home, workflowId }: Project, signal: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(SLOW_CALL_MS, undefined, { signal });
    const { bavail, bsize } = await statfs(home);
    if (bavail * bsize < FEWEST_FREE_BYTES) {
      throw new Refusal({
        cause: `The disk is full: no space is left for Temporal's database in ${home}.`,
        remedy: 'Free some space, and the run goes on. Nothing lands meanwhile.',
      });
    }
    if (await wasTakenDown(home, performance.timeOrigin)) continue;
    const server = await ensureServer(home);
    const error = await errorOfDescribing(server, workflowId);
    if (error !== undefined) await endIfDamaged(home, server.pid, error);
  }
}
