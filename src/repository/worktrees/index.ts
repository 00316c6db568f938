import { isFolder } from '../../system/files.ts';
import { accessTo } from './access.ts';
import { type CloneFacts, readCloneFacts } from './dot-git.ts';
import { variablesOf } from './locations.ts';
import { tearDownFree } from './maintenance.ts';
import { leaseForAgent, release } from './pool.ts';
import { prepare } from './prepare.ts';
import { runChecks } from './run-checks.ts';
import { snapshotTracked } from './snapshot.ts';
import { readState } from './state.ts';
import { takeWork } from './take-work.ts';
import type { LeasedWorktree, Worktree, WorktreeContext, Worktrees } from './types.ts';

export { ignoredFilesLacking } from './copied-files.ts';
export { listWorktrees, removeFreeWorktrees, sizeOf } from './maintenance.ts';

export function openWorktrees(options: Omit<WorktreeContext, 'factsOf'>): Worktrees {
  const facts = new Map<string, CloneFacts>();
  const context: WorktreeContext = {
    ...options,
    async factsOf(gitDir) {
      const known = facts.get(gitDir) ?? (await readCloneFacts(gitDir));
      facts.set(gitDir, known);
      return known;
    },
  };
  return {
    lease: async (holder, prefer, pool) => worktreeOf(await leaseForAgent(context, holder, prefer, pool)),
    release: (holder) => release(context.folder, holder),
    check: (request) => runChecks(context, request),
    tearDown: (scope) => tearDownFree(context, scope),
  };
}

function worktreeOf(worktree: LeasedWorktree): Worktree {
  return {
    path: worktree.path,
    variables: variablesOf(worktree),
    access: (step) => accessTo(worktree, step),
    async prepare(commit, base, scope) {
      await prepare(worktree, { commit, base, scope });
    },
    isPrepared: async () => (await readState(worktree)).prepared !== undefined && isFolder(worktree.path),
    snapshotTracked: () => snapshotTracked(worktree),
    takeWork: (isWanted) => takeWork(worktree, isWanted),
  };
}
