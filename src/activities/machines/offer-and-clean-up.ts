// What a worker does in the background when it takes stories of other machines' runs.
// It is told when a story ends, but not if it was away, nor when the story or its run is terminated.
import type { Client } from '@temporalio/client';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { childId } from '../../domain/child-ids.ts';
import { summaryInMemo } from '../../domain/run-memo.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { type ChildOutcome, isLiveStatus } from '../../domain/workflow-messages.ts';
import { readJson } from '../../system/files.ts';
import { runFolder } from '../../system/home-layout.ts';
import { pollUntil } from '../../system/poll.ts';
import { isConnectionError } from '../../temporal/cluster-refusal.ts';
import { type Poller, pollersOf } from '../../temporal/pollers.ts';
import { closeAbandonedRuns } from '../clean-up.ts';
import { masked } from '../step.ts';
import { describeWorkflow } from '../termination-watcher.ts';
import { type OtherMachine, RUN_ID_FILE } from './other-machine.ts';
import { type RemoteStory, transfersFolder } from './transfers.ts';

const ROUND_MS = 1500;
const AFTER_FAULT_MS = 10_000;

/** Offers this machine on the remote, and says so once runs can find it: for that it must poll its queue too. */
export async function offerMachine({ remote }: OtherMachine, client: Client, queue: string): Promise<void> {
  await retryOnFault('offer itself to other machines', async () => {
    await remote.offer(queue);
    const isOwn = ({ identity }: Poller): boolean => identity.startsWith(`${process.pid}@`);
    await pollUntil(async () => (await pollersOf(client, queue)).some(isOwn), { everyMs: 100 });
  });
  console.error(`Taking stories of runs on other machines, through ${masked(remote.name)}`);
}

/** Ends the jobs, and saves the work, of every story and run that has closed. */
export async function cleanUpEndedStories(machine: OtherMachine, client: Client): Promise<never> {
  for (;;) {
    await retryOnFault('clean up after other machines', async () => {
      await Promise.all(
        (await machine.remoteStories()).map((remoteStory) => closeIfEnded(machine, client, remoteStory)),
      );
      await closeAbandonedRuns(machine.openRuns, (epoch) => isStillLive(machine, client, epoch));
    });
    await sleep(ROUND_MS);
  }
}

async function closeIfEnded(machine: OtherMachine, client: Client, remoteStory: RemoteStory): Promise<void> {
  const id = childId(remoteStory.runId, remoteStory.epoch, remoteStory.owner);
  const status = (await describeWorkflow(client, id))?.status.name;
  if (status === 'RUNNING') return;
  const outcome = status === 'COMPLETED' ? ((await client.workflow.result(id)) as ChildOutcome) : undefined;
  await machine.close(remoteStory, outcome?.kind === 'done');
}

/** A run that is over has no use for its transfers, nor for any that this machine sent after it was given up. */
async function isStillLive(
  { openRuns, remote }: OtherMachine,
  client: Client,
  epoch: string,
): Promise<boolean> {
  const runId = await readJson<string>(path.join(runFolder(openRuns.project, epoch), RUN_ID_FILE));
  if (runId === undefined) return false;
  const run = await describeWorkflow(client, runId);
  if (isLiveStatus(run?.status.name) && summaryInMemo(run?.memo)?.epoch === epoch) return true;
  await remote.clear(transfersFolder(runId, epoch));
  return false;
}

async function retryOnFault(what: string, work: () => Promise<void>): Promise<void> {
  for (let told = ''; ; await sleep(AFTER_FAULT_MS)) {
    try {
      return await work();
    } catch (error) {
      // The watcher of terminated workflows tells of that.
      if (isConnectionError(error)) continue;
      const fault = oneLine(masked(messageOf(error)), 400);
      if (fault !== told) console.error(`Warning: this worker cannot ${what}, and keeps trying: ${fault}`);
      told = fault;
    }
  }
}
