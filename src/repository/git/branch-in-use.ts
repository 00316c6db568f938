import { existsSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../system/files.ts';
import { listLinkedWorktrees } from '../../system/linked-worktrees.ts';
import type { Clone } from './clone.ts';

/** A worktree of the user's that depends on a branch staying where it is. */
export interface BranchInUse {
  worktree: string;
  /** Absent if the branch is simply checked out. */
  during?: 'rebase' | 'bisect';
}

/** Where git notes the branches that it will update or return to, while HEAD is detached. */
const STATE_FILES = [
  ['rebase-merge/head-name', 'rebase'],
  ['rebase-merge/update-refs', 'rebase'],
  ['rebase-apply/head-name', 'rebase'],
  ['BISECT_START', 'bisect'],
] as const;

/** A rebase or a bisection of this ref, in any worktree. `for-each-ref` knows of neither. */
export async function operationOn(
  { root, userGitDir }: Clone,
  ref: string,
): Promise<BranchInUse | undefined> {
  const main = {
    root: path.basename(userGitDir) === '.git' ? path.dirname(userGitDir) : root,
    gitDir: userGitDir,
  };
  for (const worktree of [main, ...(await listLinkedWorktrees(userGitDir))]) {
    for (const [file, during] of STATE_FILES) {
      const names = (await readText(path.join(worktree.gitDir, file)))?.split('\n') ?? [];
      const isNamed = names.some((name) => name === ref || `refs/heads/${name}` === ref);
      if (isNamed && existsSync(worktree.root)) return { worktree: worktree.root, during };
    }
  }
  return undefined;
}

/** What holds the branch, and how to free it. */
export function describeUse({ worktree, during }: BranchInUse): { state: string; remedy: string } {
  if (!during) return { state: `checked out in ${worktree}`, remedy: 'Switch to another branch there.' };
  const [verb, ending] =
    during === 'rebase' ? ['rebased', 'Finish or abort the rebase'] : ['bisected', 'Run `git bisect reset`'];
  return { state: `being ${verb} in ${worktree}`, remedy: `${ending} there, and switch to another branch.` };
}
