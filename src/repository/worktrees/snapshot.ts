import { randomUUID } from 'node:crypto';
import { link, rm } from 'node:fs/promises';
import path from 'node:path';
import { type Checkout, differencesIn, gitIn } from './checkout.ts';
import { isFolder, matcherOf, parentsOf } from './file-helpers.ts';
import { readState } from './state.ts';
import type { LeasedWorktree } from './types.ts';
import { notAmong } from './untracked-files.ts';

// Running the tests leaves these behind. Once tracked, they would make every later check change tracked files.
const CACHES = ['**/__pycache__', '**/.{pytest,mypy,ruff}_cache', '**/.DS_Store'];

/** Stores the worktree's files as a tree in the clone. */
export async function snapshot(worktree: LeasedWorktree): Promise<string> {
  const { checkouts, made, prepared } = await readState(worktree);
  const [original] = checkouts;
  if (!original || !prepared) throw new Error(`The worktree ${worktree.path} has not been prepared.`);
  // A missing worktree is not a wish to delete every file.
  if (!isFolder(worktree.path)) return worktree.repository.commits.treeOf(original.commit);

  const [isToolFile, isNew] = [matcherOf([...worktree.toolFiles, ...CACHES]), notAmong(made)];
  // git replaces an index and never writes into it, so a second name is as good as a copy.
  const checkout = { ...original, index: path.join(worktree.records, `snapshot-${randomUUID()}`) };
  await link(original.index, checkout.index);
  try {
    await stage(checkout, (file) => isNew(file) && !isToolFile(file.replace(/\/$/, '')));
    return await gitIn(checkout, ['write-tree']);
  } finally {
    await rm(checkout.index, { force: true });
  }
}

async function stage(checkout: Checkout, isWork: (file: string) => boolean): Promise<void> {
  const { modified, untracked } = await differencesIn(checkout, ['--exclude-standard']);
  const added = untracked.filter(isWork);
  const repositories = added.filter((file) => file.endsWith('/'));
  if (repositories.length > 0) {
    await trackPlaceholdersIn(checkout, repositories);
    return stage(checkout, isWork);
  }
  // Where a file or a link has taken a folder's place, adding it removes what the folder held.
  const replacements = new Set(added);
  const changed = modified.filter((file) => !parentsOf(file).some((parent) => replacements.has(parent)));
  const files = [...changed, ...added].join('\0');
  if (files)
    await gitIn(checkout, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], files);
}

/** git looks inside a nested repository only if it tracks a file there. The placeholder is then found to be deleted. */
async function trackPlaceholdersIn(checkout: Checkout, folders: string[]): Promise<void> {
  const blob = await gitIn(checkout, ['hash-object', '--stdin'], '');
  const entries = folders.map((folder) => `100644 ${blob}\t${folder}${randomUUID()}\0`);
  await gitIn(checkout, ['update-index', '-z', '--index-info'], entries.join(''));
}
