// The `setup` commands of a worktree, and the `teardown` that undoes them.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { SETUP_LOGS } from '../../domain/evidence.ts';
import { asCommand } from '../../domain/sandbox.ts';
import { describeEnding, succeeded } from '../../jobs/classify-ending.ts';
import { endJobs, interruptJobs } from '../../jobs/index.ts';
import { hasChildren } from '../../jobs/job-files.ts';
import { removeDespiteModes, writeAtomically } from '../../system/files.ts';
import { thisBoot } from '../../system/process-identity.ts';
import { listTree } from '../git/listing.ts';
import type { Checkout } from './checkout.ts';
import { recordCommand } from './command-records.ts';
import { differencesIn, differencesInAll, isAsCommitted } from './differences.ts';
import { runToTheEnd } from './run-command.ts';
import { isFolder, lstatOf } from './file-helpers.ts';
import type { WorktreeLocation } from './locations.ts';
import { excerptOfJob } from './output-excerpt.ts';
import { scanFolders } from './scan-folders.ts';
import { inputsOf } from './setup-inputs.ts';
import { shareInstall, takeSharedInstall } from './shared-install.ts';
import { saveState, setupFolder, type SetupPlan, type WorktreeState } from './state.ts';
import { hasTemporaryFiles, keepTemporaryFiles } from './temporary-files.ts';
import { resetFiles } from './tracked-files.ts';
import { type JobScope, type LeasedWorktree, type PrepareRequest, SetupFailure } from './types.ts';
import { expandParents, expandSmallFolders, notAmong } from './untracked-files.ts';

interface SetupRequest extends PrepareRequest {
  /** The same for a call that is repeated after a crash. */
  request: string;
  plan: SetupPlan;
}

const MOST_HASHED_INPUTS = 50;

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
  const hasServices = state.teardown !== undefined || state.steps.some(({ serving }) => serving);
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

/** An agent that edits a manifest has probably installed from it too, so that command has to run again. */
export async function invalidateEditedSteps(worktree: LeasedWorktree, state: WorktreeState): Promise<void> {
  const [checkout] = state.checkouts;
  if (worktree.pool === 'check' || state.steps.length === 0 || !checkout || !isFolder(checkout.path)) return;
  const isWork = notAmong(state.made);
  const matchers = worktree.settings.setup.map(inputsOf);
  const isInput = (file: string): boolean => matchers.some((matches) => matches(file));
  if (await areInputsIntact(checkout, isInput, isWork).catch(() => false)) return;
  const differences = await differencesIn(checkout).catch(() => undefined);
  const edited = differences && [...differences.modified, ...differences.untracked.filter(isWork)];
  for (const [position, step] of state.steps.entries()) {
    const command = worktree.settings.setup[position];
    if (!edited || (command && edited.some(inputsOf(command)))) step.fingerprint = '';
  }
}

/** Saves a walk of the whole worktree where it is plain that no input was changed or added. */
async function areInputsIntact(
  checkout: Checkout,
  isInput: (file: string) => boolean,
  isWork: (file: string) => boolean,
): Promise<boolean> {
  const { untracked } = await scanFolders(checkout);
  if (untracked.some((file) => isWork(file) && (file.endsWith('/') || isInput(file)))) return false;
  const inputs = (await listTree(checkout.gitDir, checkout.commit)).allFiles.filter((file) =>
    isInput(file.path),
  );
  if (inputs.length > MOST_HASHED_INPUTS) return false;
  for (const input of inputs) if (!(await isAsCommitted(checkout, input))) return false;
  return true;
}

export function needsTeardown({ teardown, pending, steps }: WorktreeState): boolean {
  return teardown !== undefined || pending !== undefined || steps.some(({ serving }) => serving);
}

/** Runs the commands that are owed and ends what set-up left running. A command that fails holds nothing up. */
export async function tearDown(
  worktree: LeasedWorktree,
  state: WorktreeState,
  scope: JobScope,
): Promise<void> {
  if (state.pending) await endJobs(state.pending.folder);
  // Saved first: a crash in the middle must not leave a set-up that looks whole.
  Object.assign(state, { prepared: undefined, pending: undefined, copies: undefined, steps: [], made: [] });
  await saveState(worktree, state);

  if (state.teardown) {
    const { id, commands, base } = state.teardown;
    await mkdir(worktree.path, { recursive: true });
    for (const [position, command] of commands.entries()) {
      const folder = path.join(scope.folder, `teardown-${id}-${position + 1}`);
      await runToTheEnd(worktree, { ...asCommand(command), base, folder }, scope);
    }
  }
  await interruptJobs(setupFolder(worktree));
  await removeDespiteModes(setupFolder(worktree));
  state.teardown = undefined;
  await saveState(worktree, state);
}

/** Set-up's jobs are kept with the worktree, where the ending of their holder's jobs does not reach. */
export async function abandonSetup(worktree: WorktreeLocation, state: WorktreeState): Promise<void> {
  if (!state.pending) return;
  state.pending.request = undefined;
  await saveState(worktree, state);
  await endJobs(state.pending.folder);
}
