import { existsSync } from 'node:fs';
import { Refusal } from '../domain/refusal.ts';
import { currentBranch, findCommit } from '../git/checkout.ts';
import { git, gitList } from '../git/git.ts';
import type { PinnedSite } from './pinned.ts';

/** The branch that the user has checked out. */
export interface Target {
  branch: string;
  head: string;
}

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

export async function readTarget({ root, base, branch: integration }: PinnedSite): Promise<Target> {
  const cwd = { cwd: root };
  const markers = await gitList(
    ['rev-parse', '--path-format=absolute', ...UNDER_WAY.flatMap((name) => ['--git-path', name])],
    cwd,
  );
  if (markers.some((marker) => existsSync(marker)) || (await git(['ls-files', '--unmerged'], cwd)))
    throw new Refusal({
      cause: `A merge or a rebase is under way in ${root}.`,
      remedy: 'Finish or abort it first.',
    });

  const [branch, head] = await Promise.all([currentBranch(root), findCommit(root, 'HEAD')]);
  if (branch && head && branch !== integration) return { branch, head };
  throw new Refusal({
    cause: `No branch of yours is checked out in ${root}.`,
    remedy: `Switch to the branch that is to get the stories, such as ${base}.`,
  });
}
