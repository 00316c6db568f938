// What an agent did with the worktree's own `.git`. Only its files are read: git never runs with its settings.
// An agent may break that repository. The worktree's files are the work, and they do not depend on it.
import path from 'node:path';
import { isFolder, lstatOf, readText } from '../../system/files.ts';
import { listLinkedWorktrees } from '../../system/linked-worktrees.ts';
import { git, gitBytes, gitList, inGitDir, lines, unlessGitFails, withObjectsOf } from '../git/git.ts';
import { type Checkout, gitIn } from './checkout.ts';
import { filesIn } from './untracked-files.ts';

export interface AgentCommits {
  /** The commits that hold all that it has committed. They are in the clone. */
  tips: string[];
  /** By name: the branches that its HEAD does not contain, and the stash. */
  unmerged: Map<string, string>;
}

const MOST_COMMITS = 200;
const MOST_TIPS = 20;

/** The files in the agent's own index, which has those that it added with `git add -f`. */
export async function filesAddedByAgent(checkout: Checkout): Promise<string[]> {
  const index = path.join(checkout.path, '.git', 'index');
  if (!lstatOf(index)?.isFile()) return [];
  const listing = await unlessGitFails(gitIn({ ...checkout, index }, ['ls-files', '-z']));
  return listing?.split('\0').filter(Boolean) ?? [];
}

/** Copies whatever the agent has committed to the clone, also what it has since amended, reset or left on a branch. */
export async function collectCommits(checkout: Checkout): Promise<AgentCommits> {
  return (await unlessGitFails(collect(checkout))) ?? { tips: [], unmerged: new Map() };
}

/** Whether a nested repository is a linked worktree of this one, or a clone of it. */
export async function isCopyOfRepository(checkout: Checkout, folder: string): Promise<boolean> {
  const dotGit = path.join(checkout.path, folder, '.git');
  if (lstatOf(dotGit)?.isFile()) return /\/worktrees\/[^/]+$/.test((await readText(dotGit))?.trim() ?? '');
  const where = inGitDir(checkout.gitDir);
  const env = { ...where.env, GIT_OBJECT_DIRECTORY: path.join(dotGit, 'objects') };
  return (await gitBytes(['cat-file', '-e', checkout.commit], { ...where, env, allow: [1, 128] })).code === 0;
}

/** The folders that the worktree's `.gitmodules` names, each with a slash at its end. */
export async function submoduleFolders(checkout: Checkout): Promise<string[]> {
  const manifest = await readOrdinaryFile(path.join(checkout.path, '.gitmodules'));
  return [...manifest.matchAll(/^\s*path = (.+)$/gm)].map(([, folder = '']) => `${folder}/`);
}

async function collect(checkout: Checkout): Promise<AgentCommits | undefined> {
  const dotGit = path.join(checkout.path, '.git');
  if (!isFolder(path.join(dotGit, 'logs'))) return undefined;
  const linked = (await listLinkedWorktrees(dotGit)).map(({ gitDir }) => path.join(gitDir, 'logs/HEAD'));
  const [head = [], ...others] = await Promise.all(
    [path.join(dotGit, 'logs/HEAD'), path.join(dotGit, 'logs/refs/stash'), ...linked].map(readReflog),
  );
  const branches = await readBranches(dotGit);
  const where = withObjectsOf(dotGit, inGitDir(checkout.gitDir));
  const named = [...new Set([...head, ...others.flat(), ...branches.values()])].slice(-MOST_COMMITS);
  const types = await gitList(['cat-file', '--batch-check=%(objecttype)'], { ...where, input: lines(named) });
  const commits = named.filter((id, index) => types[index] === 'commit' && id !== checkout.commit);
  if (commits.length === 0) return undefined;

  const independent = await gitList(['merge-base', '--independent', checkout.commit, ...commits], where);
  const tips = independent.filter((id) => id !== checkout.commit);
  if (tips.length === 0) return undefined;
  const pack = [
    'pack-objects',
    '--quiet',
    '--revs',
    '--missing=allow-any',
    path.join(checkout.gitDir, 'objects/pack/pack'),
  ];
  await git(pack, { ...where, input: lines([...tips, '--not', checkout.commit]) });

  const own = await gitList(['rev-list', ...tips, '--not', checkout.commit, ...head.slice(-1)], where);
  return {
    tips: tips.slice(-MOST_TIPS),
    unmerged: new Map([...branches].filter(([, id]) => own.includes(id))),
  };
}

/** Each commit that the ref has been at, oldest first. */
async function readReflog(file: string): Promise<string[]> {
  const text = await readOrdinaryFile(file);
  return [...text.matchAll(/^[0-9a-f]+ ([0-9a-f]{40,64}) /gm)].map(([, id = '']) => id);
}

async function readBranches(dotGit: string): Promise<Map<string, string>> {
  const packed = await readOrdinaryFile(path.join(dotGit, 'packed-refs'));
  const branches = new Map<string, string>();
  for (const [, id = '', name = ''] of packed.matchAll(
    /^([0-9a-f]{40,64}) refs\/(?:heads\/|(?=stash$))(.+)$/gm,
  ))
    branches.set(name, id);
  for (const ref of [...((await filesIn(dotGit, 'refs/heads/', MOST_COMMITS)) ?? []), 'refs/stash']) {
    const [id] = /^[0-9a-f]{40,64}/.exec(await readOrdinaryFile(path.join(dotGit, ref))) ?? [];
    if (id) branches.set(ref.replace(/^refs\/(heads\/)?/, ''), id);
  }
  return branches;
}

async function readOrdinaryFile(file: string): Promise<string> {
  return (lstatOf(file)?.isFile() && (await readText(file))) || '';
}
