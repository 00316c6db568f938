// A guest is told when a story ends, but not if it was away, nor when the story or its run is terminated.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { closeAbandonedRuns } from '../activities/closing.ts';
import { describeWorkflow } from '../activities/reaper.ts';
import { masked } from '../activities/step.ts';
import { headlineOf } from '../domain/memo.ts';
import { childId, isLiveStatus, type Outcome } from '../domain/protocol.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import { readJson } from '../home/files.ts';
import { runFolder } from '../home/layout.ts';
import { type Poller, pollersOf } from '../services/pollers.ts';
import { type Guest, RUN_ID_FILE } from './guest.ts';
import { parcelsFolder, type Visit } from './parcels.ts';

const POLL_MS = 100;
const ROUND_MS = 1500;
const AFTER_FAULT_MS = 10_000;

/** Offers the guest on the remote, and says so once runs can find it: for that it must poll its queue too. */
export async function offer({ remote }: Guest, client: Client, queue: string): Promise<void> {
  await persist('offer itself to other machines', async () => {
    await remote.offer(queue);
    const isOwn = ({ identity }: Poller): boolean => identity.startsWith(`${process.pid}@`);
    while (!(await pollersOf(client, queue)).some(isOwn)) await sleep(POLL_MS);
  });
  console.error(`Taking stories of runs on other machines, through ${masked(remote.name)}`);
}

/** Ends the jobs, and saves the work, of every story and run that has closed. */
export async function patrol(guest: Guest, client: Client): Promise<never> {
  for (;;) {
    await persist('clean up after other machines', async () => {
      await Promise.all((await guest.visits()).map((visit) => closeIfEnded(guest, client, visit)));
      await closeAbandonedRuns(guest.workspace, (epoch) => isStillLive(guest, client, epoch));
    });
    await sleep(ROUND_MS);
  }
}

async function closeIfEnded(guest: Guest, client: Client, visit: Visit): Promise<void> {
  const id = childId(visit.runId, visit.epoch, visit.owner);
  const status = (await describeWorkflow(client, id))?.status.name;
  if (status === 'RUNNING') return;
  const outcome = status === 'COMPLETED' ? ((await client.workflow.result(id)) as Outcome) : undefined;
  await guest.close(visit, outcome?.kind === 'done');
}

/** A run that is over has no use for its parcels, nor for any that this guest sent after it was given up. */
async function isStillLive({ workspace, remote }: Guest, client: Client, epoch: string): Promise<boolean> {
  const runId = await readJson<string>(path.join(runFolder(workspace.project, epoch), RUN_ID_FILE));
  if (runId === undefined) return false;
  const run = await describeWorkflow(client, runId);
  if (isLiveStatus(run?.status.name) && headlineOf(run?.memo)?.epoch === epoch) return true;
  await remote.clear(parcelsFolder(runId, epoch));
  return false;
}

async function persist(what: string, work: () => Promise<void>): Promise<void> {
  for (let told = ''; ; await sleep(AFTER_FAULT_MS)) {
    try {
      return await work();
    } catch (error) {
      const fault = oneLine(masked(messageOf(error)), 400);
      if (fault !== told) console.error(`Warning: this worker cannot ${what}, and keeps trying: ${fault}`);
      told = fault;
    }
  }
}
