import { execa } from 'execa';
import which from 'which';
import { Refusal } from '../domain/refusal.ts';
import type { PullRequestText } from '../forges/types.ts';
import { copyToUser } from '../repository/git/copy-objects.ts';
import { gitList } from '../repository/git/git.ts';
import { log } from '../repository/git/log.ts';
import { digest } from '../system/files.ts';
import type { Delivery } from './build-delivery.ts';
import type { PushTarget } from './remotes.ts';

const PROCESS_OPTIONS = { stdin: 'ignore', reject: false, timeout: 30 * 60_000 } as const;

export function requireGh(): void {
  if (which.sync('gh', { nothrow: true })) return;
  throw new Refusal({
    cause: '--pr needs the GitHub CLI, `gh`, on PATH.',
    remedy: 'Install it, or use --push and open the pull request yourself.',
  });
}

/** Gives the name of the remote branch. It is the user's own push: their credentials and hooks apply, which LFS needs. */
export async function push(delivery: Delivery, { remote }: PushTarget): Promise<string> {
  const { repo, commit, onto } = delivery;
  await copyToUser(repo.git.clone, commit, onto);
  const name = (await branchThatGrows(delivery, remote)) ?? (await remoteBranchName(delivery));
  const args = ['push', '--no-follow-tags', '--recurse-submodules=no', '--', remote];
  const options = { ...PROCESS_OPTIONS, cwd: repo.root, all: true } as const;
  const { failed, all } = await execa('git', [...args, `${commit}:refs/heads/${name}`], options);
  if (!failed) return name;
  throw new Refusal({
    cause: `The push of ${name} to ${remote} was refused:\n${all}`,
    remedy: `Nothing was forced, and the stories are still on ${repo.branch}. Put that right, or name your fork with \`git config remote.pushDefault NAME\`, and accept again.`,
  });
}

/** Gives its address. One that is open already has just been updated by the push. */
export async function openPullRequest(
  delivery: Delivery,
  destination: PushTarget,
  head: string,
  { title, body }: PullRequestText,
): Promise<string> {
  const args = ['pr', 'create', ...pullRequestTarget(destination, head), '--title', title, '--body', body];
  const { failed, stdout, stderr } = await execa('gh', args, { ...PROCESS_OPTIONS, cwd: delivery.repo.root });
  const address = failed ? /already exists:\s*(\S+)/.exec(stderr)?.[1] : stdout;
  if (address !== undefined) return address;
  throw new Refusal({
    cause: `${head} is pushed, but gh could not open a pull request:\n${stderr}`,
    remedy: 'Check `gh auth status`, or choose the repository with `gh repo set-default`, and accept again.',
  });
}

/** Left to itself, gh prefers the remote `upstream`, and looks there for a branch that only a fork has. */
export function pullRequestTarget({ repository, base, forkOwner }: PushTarget, head: string): string[] {
  const repo = repository ? ['--repo', repository] : [];
  return [...repo, '--base', base, '--head', forkOwner ? `${forkOwner}:${head}` : head];
}

/** It stays the same while the branch only grows, and is new once its history is, so no push ever needs force. */
async function remoteBranchName({ repo, onto, commit, proven, withdrawn }: Delivery): Promise<string> {
  const [first] = await log(repo.git.clone.inClone, [commit, `^${onto}`]);
  const history = proven && withdrawn.length === 0 ? (first?.id ?? commit) : commit;
  return `${repo.branch}-${digest(`${repo.project.workflowId}\0${history}`, 8)}`;
}

/** Without its withdrawn commits a branch has no first commit that is sure to stay, so an earlier push tells its name. */
async function branchThatGrows(
  { repo, onto, commit, withdrawn }: Delivery,
  remote: string,
): Promise<string | undefined> {
  if (withdrawn.length === 0) return undefined;
  const folder = `refs/remotes/${remote}/`;
  const filters = [`--merged=${commit}`, `--no-merged=${onto}`, `${folder}${repo.branch}-????????`];
  const [ref] = await gitList(['for-each-ref', '--format=%(refname)', ...filters], repo.git.clone.inUser);
  return ref?.slice(folder.length);
}
