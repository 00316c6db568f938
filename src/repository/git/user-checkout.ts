// Questions about the user's checkout.
import { stat } from 'node:fs/promises';
import { simpleGit } from 'simple-git';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import { unlessMissing } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { git, gitBytes, gitList } from './git.ts';
import { fetchedRefOf } from './ref-names.ts';

export interface RemoteBranch {
  remote: string;
  branch: string;
}

/** The first with `merge-tree --write-tree`. */
export const OLDEST_GIT = '2.38';

/** Such as `2.43.0`; undefined if git is not installed. */
export async function gitVersion(): Promise<string | undefined> {
  const { installed, major, minor, patch } = await simpleGit().version();
  return installed ? `${major}.${minor}.${patch}` : undefined;
}

/** The top of the checkout that holds this folder, if any does. */
export async function findRoot(dir: string): Promise<string | undefined> {
  if (!(await unlessMissing(stat(dir)))?.isDirectory()) return undefined;
  try {
    return await git(['rev-parse', '--show-toplevel'], { cwd: dir });
  } catch (error) {
    if (/not a git repository|must be run in a work tree/.test(messageOf(error))) return undefined;
    if (await gitVersion()) throw new Refusal({ cause: messageOf(error) });
    throw new Refusal({ cause: 'git is not installed.', remedy: `Install git ${OLDEST_GIT} or later.` });
  }
}

/** The git folder that all of the repository's worktrees share. */
export function commonDirOf(root: string): Promise<string> {
  return git(['rev-parse', '--path-format=absolute', '--git-common-dir'], { cwd: root });
}

/** Undefined when HEAD is detached. */
export async function currentBranch(root: string): Promise<string | undefined> {
  return (await git(['branch', '--show-current'], { cwd: root })) || undefined;
}

/** The commit that `base` names today. A remote's branch, such as `origin/main`, is fetched first. */
export async function resolveBase(root: string, base: string): Promise<string> {
  const local = await findCommit(root, `refs/heads/${base}`);
  const commit = local ?? (await fetchBase(root, base)) ?? (await findCommit(root, base));
  if (commit) return commit;
  if (!(await findCommit(root, 'HEAD')))
    throw new Refusal({ cause: 'The repository has no commit yet.', remedy: 'Commit your files first.' });
  throw new Refusal({
    cause: `The base "${base}" is not a branch or a commit.`,
    remedy: 'Set `base` to a branch that exists.',
  });
}

/** Gives nothing unless the name is a remote's branch, such as `origin/main`. */
export function splitRemoteBranch(name: string, remotes: string[]): RemoteBranch | undefined {
  const short = name.replace(/^(refs\/)?remotes\//, '');
  const remote = remotes.findLast((each) => short.startsWith(`${each}/`));
  return remote === undefined ? undefined : { remote, branch: short.slice(remote.length + 1) };
}

export async function findCommit(root: string, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  return (await git(args, { cwd: root, allow: [1, 128] })) || undefined;
}

/** Staged, unstaged and untracked. Unlike simple-git's status, it does not write the user's index. */
export async function uncommittedPaths(root: string): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  return [...new Set((await gitList(args, { cwd: root })).map((entry) => entry.slice('XY '.length)))];
}

/** Fetches to a ref of our own, so that the user's remote-tracking branches stay as they are. */
export async function fetchBranch(
  root: string,
  { remote, branch }: RemoteBranch,
): Promise<string | undefined> {
  const ref = fetchedRefOf(`${remote}/${branch}`);
  const options = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-prune'];
  const source = branch === 'HEAD' ? branch : `refs/heads/${branch}`;
  // Two fetches at once would fail on the ref's lock.
  await withMutex(`${root} ${ref}`, () =>
    gitBytes(['fetch', ...options, '--refmap=', '--', remote, `+${source}:${ref}`], { cwd: root }),
  );
  return findCommit(root, ref);
}

async function fetchBase(root: string, base: string): Promise<string | undefined> {
  const found = splitRemoteBranch(base, await gitList(['remote'], { cwd: root }));
  if (!found) return undefined;
  return fetchBranch(root, found).catch((error: unknown) => {
    throw new Refusal({
      cause: `The base ${base} could not be fetched. ${messageOf(error)}`,
      remedy: `Check that \`git fetch ${found.remote}\` works, or set \`base\` to a local branch.`,
    });
  });
}
