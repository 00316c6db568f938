import path from 'node:path';
import { DENIAL_LOG } from '../../domain/sandbox.ts';
import type { JobAccess } from '../../jobs/sandbox/types.ts';
import { portsOf, sandboxStore } from './locations.ts';
import { readState } from './state.ts';
import { submodulesFolder } from './submodules.ts';
import type { LeasedWorktree } from './types.ts';

/** What any job of the step in this folder needs in order to work in the worktree. */
export async function accessTo(worktree: LeasedWorktree, step: string): Promise<JobAccess> {
  const { clone } = worktree.repository;
  return {
    // A worktree's `.git` borrows its objects from the clone, and from the stores of its submodules.
    read: [path.join(clone.gitDir, 'objects'), submodulesFolder(worktree.folder)],
    write: [worktree.path],
    home: worktree.home,
    checkout: clone.root,
    store: sandboxStore(worktree),
    repositories: (await readState(worktree)).checkouts.map((checkout) => checkout.path),
    ports: portsOf(worktree),
    server: worktree.settings.sandbox ? await worktree.serverAddresses() : [],
    denialLog: path.join(step, DENIAL_LOG),
  };
}
