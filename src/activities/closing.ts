// Ending what a workflow, or a whole run, leaves behind. Every way of ending comes through here.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Step } from '../domain/call.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { listFolder, readJson, writeJson } from '../home/files.ts';
import { runFolder, stepsFolder } from '../home/layout.ts';
import { endJobs } from '../jobs/index.ts';
import { finishCall } from './calls/call-agent.ts';
import { ownerFolder, StepContext } from './step.ts';
import type { RunFiles, RunRef, Workspace } from './workspace.ts';

/** While this file is in a run's folder, the run may have jobs, worktrees and unsaved work. */
const OPEN = 'open.json';
const NEVER = new AbortController().signal;

export function markOpen({ folder, ref }: RunFiles): Promise<void> {
  return writeJson(path.join(folder, OPEN), ref);
}

/** Ends a workflow's jobs, saves its work and frees its worktrees. Gives all that its calls used. */
export async function closeWorkflow(
  workspace: Workspace,
  { owner, ...ref }: Pick<Step, 'rules' | 'epoch' | 'owner'>,
): Promise<Usage> {
  const run = await workspace.run(ref);
  const folder = ownerFolder(run, owner);
  // The workflow, the reaper and a new run may all come to close the same one.
  return workspace.underway.take(folder, async () => {
    await Promise.all([endJobs(folder), workspace.underway.close(folder)]);
    let usage = NO_USAGE;
    for (const number of (await listFolder(folder)).map(Number).filter(Number.isInteger)) {
      const step = new StepContext(run, { ...ref, owner, number, tries: 0 }, NEVER);
      await finishCall(step);
      const record = await step.recordOf(number);
      if (record?.kind === 'call' && record.usage) usage = addUsage(usage, record.usage);
    }
    for (const { worktrees } of await run.allSites()) await worktrees.release(`${ref.epoch}/${owner}`);
    return usage;
  });
}

/** Gives up a run's worktrees, once nothing of it is at work. */
export async function vacate(run: RunFiles, signal: AbortSignal): Promise<void> {
  for (const [index, { worktrees }] of (await run.allSites()).entries()) {
    await worktrees.release(run.ref.epoch);
    await worktrees.tearDown({ folder: path.join(run.folder, `teardown-${index + 1}`), tries: 0, signal });
  }
  await rm(path.join(run.folder, OPEN), { force: true });
}

/** Closes every run of the project that ended without closing itself, as a terminated one does. */
export function closeAbandonedRuns(
  workspace: Workspace,
  isLive: (epoch: string) => Promise<boolean>,
): Promise<void> {
  const { project } = workspace;
  const runs = path.join(project.folder, 'runs');
  return workspace.underway.take(runs, async () => {
    for (const epoch of await listFolder(runs)) {
      const ref = await readJson<RunRef>(path.join(runFolder(project, epoch), OPEN));
      if (!ref || (await isLive(epoch))) continue;
      // All agents are ended before any work is saved, which takes longer.
      await endJobs(stepsFolder(project, epoch));
      for (const owner of await listFolder(stepsFolder(project, epoch))) {
        if (/^(run|story|wave|merge)/.test(owner)) await closeWorkflow(workspace, { ...ref, owner });
      }
      await vacate(await workspace.run(ref), NEVER);
      workspace.forget(epoch);
    }
  });
}
