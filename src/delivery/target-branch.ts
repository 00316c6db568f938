import { existsSync } from 'node:fs';
import { Refusal } from '../domain/refusal.ts';
import { git, gitList } from '../repository/git/git.ts';
import { currentBranch, findCommit } from '../repository/git/user-checkout.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';

/** The branch that the user has checked out. */
export interface TargetBranch {
  branch: string;
  head: string;
}

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

export async function readTarget(repo: OpenRepository): Promise<TargetBranch> {
  const { root } = repo;
  const gitPaths = UNDER_WAY.flatMap((name) => ['--git-path', name]);
  const markers = await gitList(['rev-parse', '--path-format=absolute', ...gitPaths], { cwd: root });
  if (markers.some((marker) => existsSync(marker)) || (await git(['ls-files', '--unmerged'], { cwd: root })))
    throw new Refusal({
      cause: `A merge or a rebase is under way in ${root}.`,
      remedy: 'Finish or abort it first.',
    });

  const [branch, head] = await Promise.all([currentBranch(root), findCommit(root, 'HEAD')]);
  if (branch && head && branch !== repo.branch) return { branch, head };
  throw new Refusal({
    cause: `No branch of yours is checked out in ${root}.`,
    remedy: `Switch to the branch that is to get the stories, such as ${repo.base}.`,
  });
}
