import { check } from './check.ts';
import type { Context, WorktreeOptions } from './context.ts';
import { readCloneFacts, type CloneFacts } from './own-git.ts';
import { variablesOf } from './place.ts';
import { leaseForAgent, release, type Member } from './pool.ts';
import { prepare } from './prepare.ts';
import { snapshot } from './snapshot.ts';
import { tearDownFree } from './upkeep.ts';
import type { Worktree, Worktrees } from './worktree.ts';

export { ignoredFilesLacking } from './copies.ts';
export { setupInputsChanged } from './setup-inputs.ts';
export { listWorktrees, removeFreeWorktrees, sizeOf } from './upkeep.ts';

export function openWorktrees(options: WorktreeOptions): Worktrees {
  const facts = new Map<string, CloneFacts>();
  const context: Context = {
    ...options,
    async factsOf(gitDir) {
      const known = facts.get(gitDir) ?? (await readCloneFacts(gitDir));
      facts.set(gitDir, known);
      return known;
    },
  };
  return {
    lease: async (holder, prefer) => worktreeOf(context, await leaseForAgent(context, holder, prefer)),
    release: (holder) => release(context.folder, holder),
    check: (request) => check(context, request),
    tearDown: (scope) => tearDownFree(context, scope),
  };
}

function worktreeOf(context: Context, { place }: Member): Worktree {
  return {
    path: place.path,
    variables: variablesOf(context.home, place),
    async prepare(commit, base, scope) {
      await prepare(context, place, { commit, base, scope });
    },
    snapshot: () => snapshot(context, place),
  };
}
