// A pull request's branch and its base, on the forge's git remote.
import { execa } from 'execa';
import { Refusal } from '../../domain/refusal.ts';
import { ServiceUnavailable } from '../../forges/types.ts';
import { copyFilesToClone, copyToUser } from '../../repository/git/copy-objects.ts';
import { GitError, gitList } from '../../repository/git/git.ts';
import { fetchedRefOf } from '../../repository/git/ref-names.ts';
import { fetchBranch, findCommit, type RemoteBranch } from '../../repository/git/user-checkout.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';

const PUSH_TIMEOUT_MS = 30 * 60_000;

/** Undefined if the remote has no such branch. `expected` saves asking, if that is what was fetched last. */
export async function remoteHead(
  repo: OpenRepository,
  branch: RemoteBranch,
  expected?: string,
): Promise<string | undefined> {
  const { root, git } = repo;
  const fetched = await findCommit(root, fetchedRefOf(`${branch.remote}/${branch.branch}`));
  const look = async (): Promise<string | undefined> => {
    const ref = `refs/heads/${branch.branch}`;
    const rows = await gitList(['ls-remote', '--', branch.remote, ref], { cwd: root });
    const there = rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0];
    return there === undefined || there === fetched ? there : fetchBranch(root, branch);
  };
  const head = expected && expected === fetched ? fetched : await look().catch(rethrowAsUnavailable);
  if (head) await copyFilesToClone(git.clone, [head]);
  return head;
}

/** Gives false if the branch is no longer at `from`. It is the user's own push: their credentials and hooks apply. */
export async function pushBranch(
  repo: OpenRepository,
  { remote, branch }: RemoteBranch,
  { from = '', to, base }: { from?: string; to: string; base: string },
): Promise<boolean> {
  await copyToUser(repo.git.clone, to, base);
  const ref = `refs/heads/${branch}`;
  const options = [
    '--porcelain',
    '--no-follow-tags',
    '--recurse-submodules=no',
    `--force-with-lease=${ref}:${from}`,
  ];
  const { failed, all } = await execa('git', ['push', ...options, '--', remote, `${to}:${ref}`], {
    cwd: repo.root,
    env: { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' },
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: PUSH_TIMEOUT_MS,
  });
  if (!failed) return true;
  // A remote that cannot be asked either is down, and has refused nothing.
  const head = await remoteHead(repo, { remote, branch });
  if ((head ?? '') !== from) return head === to;
  throw new Refusal({
    cause: `The push of ${branch} to ${remote} was refused:\n${all}`,
    remedy: `Make sure that \`git push ${remote}\` works in ${repo.root} without asking for a password.`,
  });
}

export async function forgetBranch({ git }: OpenRepository, { remote, branch }: RemoteBranch): Promise<void> {
  await git.refs.update([{ ref: fetchedRefOf(`${remote}/${branch}`), to: null }]);
}

function rethrowAsUnavailable(error: unknown): never {
  throw error instanceof GitError ? new ServiceUnavailable(error.message) : error;
}
