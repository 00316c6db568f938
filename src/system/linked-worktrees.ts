import path from 'node:path';
import { listFolder, readText } from './files.ts';

export interface LinkedWorktree {
  root: string;
  /** Its own part of the git folder, which has its HEAD and the state of a rebase. */
  gitDir: string;
}

/** What `git worktree add` has made of a repository. It is read from the files, so no git runs there. */
export async function listLinkedWorktrees(commonDir: string): Promise<LinkedWorktree[]> {
  const worktrees: LinkedWorktree[] = [];
  for (const name of await listFolder(path.join(commonDir, 'worktrees'))) {
    const gitDir = path.join(commonDir, 'worktrees', name);
    const dotGit = (await readText(path.join(gitDir, 'gitdir')))?.trimEnd();
    if (dotGit) worktrees.push({ root: path.dirname(path.resolve(gitDir, dotGit)), gitDir });
  }
  return worktrees;
}
