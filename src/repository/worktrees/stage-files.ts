// Puts a worktree's files into an index, and names those that git will not take.
import { execa } from 'execa';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { link } from 'node:fs/promises';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { lstatOf } from '../../system/files.ts';
import { GitError } from '../git/git.ts';
import { applyCaseRenames } from './case-renames.ts';
import { type Checkout, gitIn, runGitIn } from './checkout.ts';
import { differencesIn } from './differences.ts';

/** Chooses the work among the untracked paths. One that ends in a slash is a nested repository. */
export type WorkFilter = (untracked: string[]) => string[] | Promise<string[]>;

const MOST_FAILED_COMMANDS = 200;
const MACHINE_FAULT =
  /No space left|quota exceeded|Read-only file system|Input\/output error|insufficient permission|unable to (create|write)|index\.lock|: (command )?not found/i;

/** Gives `work` a checkout whose index it may change. */
export async function withSpareIndex<T>(
  original: Checkout,
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const checkout = {
    ...original,
    index: path.join(path.dirname(original.index), `snapshot-${randomUUID()}`),
  };
  const isWhole = (lstatOf(original.index)?.size ?? 0) > 0;
  try {
    // git replaces an index and never writes into it, so a second name is as good as a copy. A power cut may empty it.
    await (isWhole ? link(original.index, checkout.index) : gitIn(checkout, ['read-tree', checkout.commit]));
    return await work(checkout);
  } finally {
    rmSync(checkout.index, { force: true });
  }
}

/** Stages all changes but ignored files. Gives the paths that could not be stored. */
export async function stageChanges(checkout: Checkout, chooseWork: WorkFilter): Promise<string[]> {
  const stage = async (): Promise<string[]> => {
    await applyCaseRenames(checkout);
    return stageDifferences(checkout, chooseWork);
  };
  if ((await stage()).length === 0) return [];
  // The files are ours, so a missing permission can be given.
  await execa('chmod', ['-R', 'u+rX', checkout.path], { reject: false });
  return stage();
}

/** One such file fails git's whole command, so the list is halved until it stands alone. */
export async function stageFiles(checkout: Checkout, files: string[]): Promise<string[]> {
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  let failures = 0;
  async function stage(part: string[]): Promise<string[]> {
    try {
      const { warnings } = await runGitIn(checkout, args, part.join('\0'));
      return [...warnings.matchAll(/^Ignoring path (.+)$/gm)].map(([, file = '']) => file);
    } catch (error) {
      if (!(error instanceof GitError) || MACHINE_FAULT.test(error.message)) throw error;
      if (part.length === 1 || ++failures > MOST_FAILED_COMMANDS) return part;
      const half = Math.ceil(part.length / 2);
      return (await stage(part.slice(0, half))).concat(await stage(part.slice(half)));
    }
  }
  return files.length === 0 ? [] : stage(files);
}

async function stageDifferences(checkout: Checkout, chooseWork: WorkFilter): Promise<string[]> {
  const { modified, untracked, unreadable } = await differencesIn(checkout);
  const added = await chooseWork(untracked);
  const repositories = added.filter((file) => file.endsWith('/'));
  if (repositories.length > 0) {
    await trackPlaceholdersIn(checkout, repositories);
    return stageDifferences(checkout, chooseWork);
  }
  // Where a file or a link has taken a folder's place, adding it removes what the folder held.
  const replacements = new Set(added);
  const changed = modified.filter((file) => !parentsOf(file).some((parent) => replacements.has(parent)));
  return unreadable.concat(await stageFiles(checkout, changed.concat(added)));
}

/** git looks inside a nested repository only if it tracks a file there. The placeholder is then found to be deleted. */
async function trackPlaceholdersIn(checkout: Checkout, folders: string[]): Promise<void> {
  const blob = await gitIn(checkout, ['hash-object', '--stdin'], '');
  const entries = folders.map((folder) => `100644 ${blob}\t${folder}${randomUUID()}\0`);
  await gitIn(checkout, ['update-index', '-z', '--index-info'], entries.join(''));
}
