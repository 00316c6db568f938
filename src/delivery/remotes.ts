import { Refusal } from '../domain/refusal.ts';
import { noRemoteFault, repositoryOwner, readRemotes } from '../repository/git/remotes.ts';

export interface PushTarget {
  /** The remote to push to. */
  remote: string;
  /** The branch that a pull request is for. */
  base: string;
  /** The repository that has that branch, as gh's `--repo`, if there is more than one that it could be. */
  repository?: string;
  /** The owner of the remote's repository, if that is a fork. */
  forkOwner?: string;
}

export async function pushTargetOf({ root, base }: { root: string; base: string }): Promise<PushTarget> {
  const remotes = await readRemotes(root, base);
  if (!remotes) throw new Refusal(noRemoteFault(root));
  const { remote, branch, names, head, target } = remotes;
  if (!head || !target) return { remote, base: branch };
  const isFork = target.fullName.toLowerCase() !== head.fullName.toLowerCase();
  return {
    remote,
    base: branch,
    ...((isFork || names.length > 1) && { repository: `${target.host}/${target.fullName}` }),
    ...(isFork && { forkOwner: repositoryOwner(head.fullName) }),
  };
}
