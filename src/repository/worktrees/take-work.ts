// Takes a writing agent's work from its worktree, and accounts for everything else that it has left there.
import path from 'node:path';
import { KEPT_FILES, type Omission, omissionIfAny } from '../../domain/omissions.ts';
import { isFolder, lstatOf } from '../../system/files.ts';
import { listLinkedWorktrees } from '../../system/linked-worktrees.ts';
import type { Commits } from '../git/types.ts';
import { collectCommits } from './agent-git.ts';
import { type Checkout, gitIn } from './checkout.ts';
import { differencesIn } from './differences.ts';
import { handWrittenAmong } from './ignored-files.ts';
import { openForSnapshot, snapshot, type SnapshotRules } from './snapshot.ts';
import { stageFiles, withSpareIndex } from './stage-files.ts';
import type { LeasedWorktree, TakenWork } from './types.ts';

export async function takeWork(
  worktree: LeasedWorktree,
  isWanted?: SnapshotRules['isWanted'],
): Promise<TakenWork> {
  const { commits, clone } = worktree.repository;
  const { checkouts, rules } = await openForSnapshot(worktree, isWanted);
  const [own, ...submodules] = checkouts;
  // A missing worktree is not a wish to delete every file.
  if (!isFolder(own.path)) return { tree: await commits.treeOf(own.commit), omissions: [], leftOut: [] };

  const { tree, omissions, copies, ignored } = await snapshot(worktree, own, rules);
  const sources = async (): Promise<string[]> => (await commits.listFiles(tree)).map((file) => file.path);
  const hidden = await handWrittenAmong(own.path, ignored, { sources, userRoot: clone.root });
  const inSubmodules = await editsInSubmodules(submodules, rules);
  const elsewhere = await workElsewhere(worktree, own, rules, { tree, copies });
  return {
    tree,
    omissions: [
      ...omissions,
      ...omissionIfAny('ignored', hidden),
      ...omissionIfAny('submodule', inSubmodules),
      ...elsewhere.omissions,
    ],
    leftOut: [...(await commitFiles(commits, own, tree, hidden.concat(inSubmodules))), ...elsewhere.leftOut],
  };
}

async function editsInSubmodules(submodules: Checkout[], { isOwn }: SnapshotRules): Promise<string[]> {
  const edits: string[][] = [];
  for (const checkout of submodules.filter((each) => isFolder(each.path))) {
    const { modified, untracked } = await differencesIn(checkout);
    const inWorktree = (file: string): string => checkout.prefix + file;
    edits.push(modified.map(inWorktree), untracked.map(inWorktree).filter(isOwn));
  }
  return edits.flat();
}

/** What the agent did in worktrees, clones and commits of its own. It is news only if the tree lacks some of it. */
async function workElsewhere(
  worktree: LeasedWorktree,
  own: Checkout,
  rules: SnapshotRules,
  { tree, copies }: { tree: string; copies: string[] },
): Promise<{ omissions: Omission[]; leftOut: string[] }> {
  const { commits } = worktree.repository;
  const isInTree = async (other: string): Promise<boolean> => {
    const lacking = new Set(await commits.changedPaths(other, tree));
    return !(await commits.changedPaths(own.commit, other)).some((file) => lacking.has(file));
  };
  const { tips, unmerged } = await collectCommits(own);
  const branches: string[] = [];
  // A stash keeps new files outside its tree.
  for (const [name, commit] of unmerged)
    if (name === 'stash' || !(await isInTree(commit))) branches.push(name);

  const linked = await listLinkedWorktrees(path.join(own.path, '.git'));
  const roots = new Set([
    ...copies.map((folder) => path.resolve(own.path, folder)),
    ...linked.map(({ root }) => root),
  ]);
  const [folders, leftOut] = [[] as string[], [...tips]];
  for (const root of [...roots].filter(isFolder)) {
    const folder = path.relative(own.path, root);
    // What lies outside the worktree is named, and never read.
    const theirs = folder.startsWith('../')
      ? undefined
      : (await snapshot(worktree, { ...own, path: root }, rules)).tree;
    if (theirs && (await isInTree(theirs))) continue;
    folders.push(folder);
    if (theirs)
      leftOut.push(await commits.commit(theirs, own.commit, "What was in the agent's own worktree\n"));
  }
  return {
    omissions: [...omissionIfAny('worktree', folders), ...omissionIfAny('branch', branches)],
    leftOut,
  };
}

/** The work with these files too, as far as they are small. They are staged, so that git's filters encrypt them. */
async function commitFiles(
  commits: Commits,
  own: Checkout,
  tree: string,
  files: string[],
): Promise<string[]> {
  const small = files.slice(0, KEPT_FILES.most).filter((file) => {
    const status = lstatOf(path.join(own.path, file));
    return status && !status.isDirectory() && status.size <= KEPT_FILES.megabytesEach * 1e6;
  });
  if (small.length === 0) return [];
  const withFiles = await withSpareIndex(own, async (checkout) => {
    await gitIn(checkout, ['read-tree', tree]);
    await stageFiles(checkout, small);
    return gitIn(checkout, ['write-tree']);
  });
  return [await commits.commit(withFiles, own.commit, 'The work, with files that were left out\n')];
}
