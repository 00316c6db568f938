// Runs a worktree's `setup` commands, and tells whether what they made still holds.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { SETUP_LOGS } from '../../domain/evidence.ts';
import { describeEnding, succeeded } from '../../jobs/classify-ending.ts';
import { endJobs } from '../../jobs/index.ts';
import { hasChildren } from '../../jobs/job-files.ts';
import { lstatOf, removeDespiteModes, writeAtomically } from '../../system/files.ts';
import { thisBoot } from '../../system/process-identity.ts';
import { recordCommand } from './command-records.ts';
import { differencesInAll } from './differences.ts';
import { runToTheEnd } from './run-command.ts';
import type { WorktreeLocation } from './locations.ts';
import { excerptOfJob } from './output-excerpt.ts';
import { shareInstall, takeSharedInstall } from './shared-install.ts';
import { hasServer, saveState, setupFolder, type SetupPlan, type WorktreeState } from './state.ts';
import { hasTemporaryFiles, keepTemporaryFiles } from './temporary-files.ts';
import { resetFiles } from './tracked-files.ts';
import { type LeasedWorktree, type PrepareRequest, SetupFailure } from './types.ts';
import { expandParents, expandSmallFolders } from './untracked-files.ts';

interface SetupRequest extends PrepareRequest {
  /** The same for a call that is repeated after a crash. */
  request: string;
  plan: SetupPlan;
}

/** Runs the commands that have not succeeded here with these inputs. What they made is recorded, also if one fails. */
export async function runSetup(
  worktree: LeasedWorktree,
  state: WorktreeState,
  setup: SetupRequest,
): Promise<SetupFailure | undefined> {
  const failure = await runCommands(worktree, state, setup);
  const { modified, untracked } = await differencesInAll(state.checkouts);
  if (modified.length > 0) for (const checkout of state.checkouts) await resetFiles(checkout);
  // A service goes on writing in its folders, and would not survive losing the new files.
  const hasServices = state.teardown !== undefined || hasServer(state);
  const made = await expandParents(worktree.path, untracked, setup.plan.copied);
  state.made = hasServices ? made : await expandSmallFolders(worktree.path, made);
  await keepTemporaryFiles(worktree, state);
  if (!failure) state.pending = undefined;
  return failure;
}

async function runCommands(
  worktree: LeasedWorktree,
  state: WorktreeState,
  setup: SetupRequest,
): Promise<SetupFailure | undefined> {
  const { scope, base, request, plan } = setup;
  for (const [position, { run, sandbox }] of worktree.settings.setup.entries()) {
    const fingerprint = plan.fingerprints[position] ?? '';
    const previous = state.steps[position];
    if (previous?.fingerprint === fingerprint) continue;
    if (previous) {
      if (previous.serving) await endJobs(previous.folder);
      await removeDespiteModes(previous.folder);
    }

    const id = state.pending?.id ?? randomUUID();
    state.pending = { request, id, plan, folder: path.join(setupFolder(worktree), id, String(position + 1)) };
    await saveState(worktree, state);
    const { folder } = state.pending;
    const isFromScratch = position === 0 && !previous;
    // After a crash, the command may be at work already.
    if (isFromScratch && !existsSync(folder) && (await takeSharedInstall(worktree, setup))) {
      state.steps[position] = { fingerprint, folder };
      continue;
    }
    const recordEnd = await recordCommand(scope.folder, `setup-${id}-${position + 1}`, {
      kind: 'set-up',
      command: run,
    });
    const { ending, job } = await runToTheEnd(
      worktree,
      { run, sandbox, base, folder, keepsChildren: true },
      scope,
    );
    await recordEnd(succeeded(ending) ? 'green' : 'red');
    const output = await excerptOfJob(job, worktree.path);
    await writeAtomically(
      path.join(scope.folder, SETUP_LOGS, `${position + 1}.log`),
      `$ ${run}\n${output}\n`,
    );
    if (!succeeded(ending)) return new SetupFailure(run, `${output}\n${describeEnding(ending)}`.trim());
    const serving = (await hasChildren(job)) ? job : undefined;
    if (isFromScratch && !serving) await shareInstall(worktree, state, setup);
    state.steps[position] = { fingerprint, folder, serving };
  }
  return undefined;
}

/** Whether what set-up made is still there, and what it started still runs. */
export async function isIntact(
  worktree: WorktreeLocation,
  state: WorktreeState,
  copied: string[] = [],
): Promise<boolean> {
  const { made, steps, teardown } = state;
  if (!(await hasTemporaryFiles(worktree, state))) return false;
  if (teardown && teardown.boot !== thisBoot()) return false;
  for (const { serving } of steps) if (serving && !(await hasChildren(serving))) return false;
  const replaceable = new Set(copied);
  return made.every((file) => replaceable.has(file) || lstatOf(path.join(worktree.path, file)));
}
