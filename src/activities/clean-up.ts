// Ending what a workflow, or a whole run, leaves behind. Every way of ending comes through here.
import { Runtime } from '@temporalio/worker';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { OwnerRef } from '../domain/agent-call.ts';
import { withUsage } from '../domain/machine-fault.ts';
import { messageOf } from '../domain/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { endJobs } from '../jobs/index.ts';
import { listFolder, readJson, writeJson } from '../system/files.ts';
import { type Project, runFolder, runServerFile, runsFolder, stepsFolder } from '../system/home-layout.ts';
import { finishCall, isUnfinishedCall } from './calls/call-agent.ts';
import type { OpenRuns, RunFiles, RunRef } from './run-files.ts';
import { despiteKilledGit, ownerFolder, StepContext } from './step.ts';

/** While this file is in a run's folder, the run may have jobs, worktrees and unsaved work. */
const OPEN = 'open.json';
const NEVER = new AbortController().signal;

export function markOpen({ folder, ref }: RunFiles): Promise<void> {
  return writeJson(path.join(folder, OPEN), ref);
}

/** Ends a workflow's jobs, saves its work and frees its worktrees. Gives all that its calls used. */
export async function closeWorkflow(openRuns: OpenRuns, { owner, ...ref }: OwnerRef): Promise<Usage> {
  const run = await openRuns.run(ref);
  const folder = ownerFolder(run, owner);
  // The workflow, the termination watcher and a new run may all come to close the same one.
  return openRuns.running.take(folder, async () => {
    await Promise.all([endJobs(folder), openRuns.running.close(folder)]);
    const steps = await stepsOf(run, owner);
    try {
      for (const step of steps) await despiteKilledGit(() => finishCall(step));
      for (const { worktrees } of await run.repositories()) await worktrees.release(`${ref.epoch}/${owner}`);
    } catch (error) {
      throw withUsage(error, await usageOf(steps));
    }
    return usageOf(steps);
  });
}

/** Gives up a run's worktrees, once nothing of it is at work. While one holds unsaved work, all are kept. */
export async function releaseRun(run: RunFiles, signal: AbortSignal): Promise<void> {
  await saveWhatIsLeft(run);
  for (const [index, { worktrees }] of (await run.repositories()).entries()) {
    await worktrees.release(run.ref.epoch);
    await worktrees.tearDown({ folder: path.join(run.folder, `teardown-${index + 1}`), tries: 0, signal });
  }
  await rm(runServerFile(run.project, run.ref.epoch), { force: true });
  await rm(path.join(run.folder, OPEN), { force: true });
}

/** Closes every run of the project that ended without closing itself, as a terminated one does. */
export function closeAbandonedRuns(
  openRuns: OpenRuns,
  isLive: (epoch: string) => Promise<boolean>,
): Promise<void> {
  const { project } = openRuns;
  const runs = runsFolder(project);
  return openRuns.running.take(runs, async () => {
    for (const epoch of await listFolder(runs)) {
      const ref = await readJson<RunRef>(path.join(runFolder(project, epoch), OPEN));
      if (!ref || (await isLive(epoch))) continue;
      // All agents are ended before any work is saved, which takes longer.
      await endJobs(stepsFolder(project, epoch));
      try {
        for (const owner of await ownersIn(project, epoch)) await closeWorkflow(openRuns, { ...ref, owner });
        await releaseRun(await openRuns.run(ref), NEVER);
      } catch (error) {
        // It stays open, with its worktrees as they are, for the next try. Other runs need not wait for that.
        Runtime.instance().logger.warn('An abandoned run could not be closed', { epoch, error });
      }
      openRuns.forget(epoch);
    }
  });
}

/** A workflow that ended on a full disk could not save its last call's work. */
async function saveWhatIsLeft(run: RunFiles): Promise<void> {
  for (const owner of await ownersIn(run.project, run.ref.epoch)) {
    for (const step of (await stepsOf(run, owner)).filter(isUnfinishedCall)) {
      await despiteKilledGit(() => finishCall(step)).catch((error: unknown) => {
        throw new Error(`The work of ${owner} is not saved, and stays in its worktree: ${messageOf(error)}`);
      });
    }
  }
}

async function usageOf(steps: StepContext[]): Promise<Usage> {
  const records = await Promise.all(steps.map((step) => step.recordOf(step.id.number)));
  return records
    .flatMap((record) => (record?.kind === 'call' && record.usage ? [record.usage] : []))
    .reduce(addUsage, NO_USAGE);
}

async function ownersIn(project: Project, epoch: string): Promise<string[]> {
  return (await listFolder(stepsFolder(project, epoch))).filter((name) =>
    /^(run|story|wave|merge|pull-request)/.test(name),
  );
}

async function stepsOf(run: RunFiles, owner: string): Promise<StepContext[]> {
  const numbers = (await listFolder(ownerFolder(run, owner))).map(Number).filter(Number.isInteger);
  return numbers.map((number) => new StepContext(run, { ...run.ref, owner, number, tries: 0 }, NEVER));
}
