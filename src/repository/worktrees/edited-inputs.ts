// Finds the set-up commands whose inputs an agent has edited in its worktree.
import { isFolder } from '../../system/files.ts';
import { listTree } from '../git/listing.ts';
import type { Checkout } from './checkout.ts';
import { differencesIn, isAsCommitted } from './differences.ts';
import { scanFolders } from './scan-folders.ts';
import { inputsOf } from './setup-inputs.ts';
import type { WorktreeState } from './state.ts';
import type { LeasedWorktree } from './types.ts';
import { notAmong } from './untracked-files.ts';

const MOST_HASHED_INPUTS = 50;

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
