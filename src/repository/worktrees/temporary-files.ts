// The `/tmp` of a worktree's confined jobs. As in the worktree itself, only what set-up made outlasts a use.
// A server makes and removes its sockets and files after set-up has ended too, so the folder is left to it.
import path from 'node:path';
import { temporaryFolder } from '../../jobs/sandbox/layout.ts';
import { removeDespiteModes } from '../../system/files.ts';
import { sandboxStore, type WorktreeLocation } from './locations.ts';
import { hasServer, type WorktreeState } from './state.ts';
import { childrenOf } from './untracked-files.ts';

/** For when set-up has ended. */
export async function keepTemporaryFiles(worktree: WorktreeLocation, state: WorktreeState): Promise<void> {
  const names = hasServer(state) ? [] : await namesIn(folderOf(worktree));
  state.temporary = names.length > 0 ? names : undefined;
}

export async function hasTemporaryFiles(worktree: WorktreeLocation, state: WorktreeState): Promise<boolean> {
  if (!state.temporary) return true;
  const names = await namesIn(folderOf(worktree));
  return state.temporary.every((name) => names.includes(name));
}

export async function clearTemporaryFiles(worktree: WorktreeLocation, state: WorktreeState): Promise<void> {
  if (hasServer(state)) return;
  const folder = folderOf(worktree);
  if (!state.temporary) return removeDespiteModes(folder);
  for (const name of await namesIn(folder))
    if (!state.temporary.includes(name)) await removeDespiteModes(path.join(folder, name));
}

function folderOf(worktree: WorktreeLocation): string {
  return temporaryFolder(sandboxStore(worktree));
}

async function namesIn(folder: string): Promise<string[]> {
  return (await childrenOf(folder, '')).map((name) => name.replace(/\/$/, ''));
}
