import path from 'node:path';
import { DENIAL_LOG } from '../../domain/sandbox.ts';
import type { JobAccess } from '../../jobs/sandbox/types.ts';
import { portsOf, sandboxStore } from './locations.ts';
import { readState } from './state.ts';
import type { LeasedWorktree } from './types.ts';

/** What any job of the step in this folder needs in order to work in the worktree. */
export async function accessTo(worktree: LeasedWorktree, step: string): Promise<JobAccess> {
  const { checkouts } = await readState(worktree);
  return {
    // A worktree's `.git` borrows its objects from the clone, and from the stores of its submodules.
    read: checkouts.map(({ gitDir }) => path.join(gitDir, 'objects')),
    write: [worktree.path],
    home: worktree.home,
    checkout: worktree.repository.clone.root,
    store: sandboxStore(worktree),
    repositories: checkouts.map((checkout) => checkout.path),
    ports: portsOf(worktree),
    server: worktree.settings.sandbox ? await worktree.serverAddresses() : [],
    denialLog: path.join(step, DENIAL_LOG),
  };
}
