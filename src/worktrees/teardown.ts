import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { endJobs, interruptJobs } from '../jobs/index.ts';
import { runToTheEnd } from './commands.ts';
import type { Context } from './context.ts';
import { remove } from './files.ts';
import type { Place } from './place.ts';
import { saveState, setupFolder, type State } from './state.ts';
import type { JobScope } from './worktree.ts';

export function needsTeardown({ teardown, pending, steps }: State): boolean {
  return teardown !== undefined || pending !== undefined || steps.some(({ serving }) => serving);
}

/** Runs the commands that are owed and ends what set-up left running. A command that fails holds nothing up. */
export async function tearDown(context: Context, place: Place, state: State, scope: JobScope): Promise<void> {
  if (state.pending) await endJobs(state.pending.folder);
  // Saved first: a crash in the middle must not leave a set-up that looks whole.
  Object.assign(state, { prepared: undefined, pending: undefined, copies: undefined, steps: [], made: [] });
  await saveState(place, state);

  if (state.teardown) {
    const { id, commands, base } = state.teardown;
    await mkdir(place.path, { recursive: true });
    for (const [position, run] of commands.entries()) {
      const folder = path.join(scope.folder, `teardown-${id}-${position + 1}`);
      await runToTheEnd(context, place, { run, base, folder }, scope);
    }
  }
  await interruptJobs(setupFolder(place));
  await remove(setupFolder(place));
  state.teardown = undefined;
  await saveState(place, state);
}

/** Set-up's jobs are kept with the worktree, where the ending of their holder's jobs does not reach. */
export async function abandonSetup(place: Place, state: State): Promise<void> {
  if (!state.pending) return;
  state.pending.request = undefined;
  await saveState(place, state);
  await endJobs(state.pending.folder);
}
