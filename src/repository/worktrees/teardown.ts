// Undoes a worktree's set-up: its `teardown` commands, and the ending of what it left running.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { asCommand } from '../../domain/sandbox.ts';
import { endJobs, interruptJobs } from '../../jobs/end-jobs.ts';
import { removeDespiteModes } from '../../system/files.ts';
import type { WorktreeLocation } from './locations.ts';
import { runToTheEnd } from './run-command.ts';
import { hasServer, saveState, setupFolder, type WorktreeState } from './state.ts';
import type { JobScope, LeasedWorktree } from './types.ts';

export function needsTeardown(state: WorktreeState): boolean {
  return state.teardown !== undefined || state.pending !== undefined || hasServer(state);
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
