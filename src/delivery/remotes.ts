// Where stories are pushed and proposed. In a fork, those are two repositories.
import { execa } from 'execa';
import { Refusal } from '../domain/refusal.ts';
import { readConfig } from '../repository/git/config.ts';
import { git, gitList } from '../repository/git/git.ts';
import { splitRemoteBranch } from '../repository/git/user-checkout.ts';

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

interface HostedRepository {
  host: string;
  owner: string;
  name: string;
}

const UPSTREAM = 'upstream';
const HOSTED =
  /^(?:([a-z+]+):\/\/)?(?:[^@/]+@)?(\w[\w.-]*)(?::\d+\/|[:/]\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export async function pushTargetOf({ root, base }: { root: string; base: string }): Promise<PushTarget> {
  const remotes = await gitList(['remote'], { cwd: root });
  const config = new Map(await readConfig({ cwd: root }, ['--list']));
  const firstRemote = (...names: (string | undefined)[]): string | undefined =>
    names.find((name) => name !== undefined && remotes.includes(name));

  const remoteBase = splitRemoteBranch(base, remotes);
  const branch = remoteBase?.branch ?? base;
  const tracked = remoteBase?.remote ?? config.get(`branch.${branch}.remote`);
  const remote = firstRemote(
    config.get(`branch.${branch}.pushremote`),
    config.get('remote.pushdefault'),
    // By convention, `upstream` is the repository that `origin` is a fork of.
    tracked === UPSTREAM ? 'origin' : undefined,
    tracked,
    'origin',
    remotes.length === 1 ? remotes[0] : undefined,
  );
  if (!remote)
    throw new Refusal({
      cause: `There is no remote to push to in ${root}.`,
      remedy:
        'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
    });

  // `gh repo set-default` marks a remote with `base`, or with the name of a repository that has no remote.
  const marked = remoteBase ? undefined : remotes.find((name) => config.has(`remote.${name}.gh-resolved`));
  const named = marked && /[^/]+\/[^/]+$/.exec(config.get(`remote.${marked}.gh-resolved`) ?? '')?.[0];

  const hosted = async (name: string, ...options: string[]): Promise<HostedRepository | undefined> =>
    (await hostedAt(await git(['remote', 'get-url', ...options, '--', name], { cwd: root }))) ??
    hostedAt(config.get(`remote.${name}.url`) ?? '');
  const head = await hosted(remote, '--push');
  const target = await hosted(firstRemote(remoteBase?.remote, marked, UPSTREAM, tracked) ?? remote);
  if (!head || !target) return { remote, base: branch };
  const fullName = named ?? `${target.owner}/${target.name}`;
  const isFork = fullName.toLowerCase() !== `${head.owner}/${head.name}`.toLowerCase();
  return {
    remote,
    base: branch,
    ...((isFork || remotes.length > 1) && { repository: `${target.host}/${fullName}` }),
    ...(isFork && { forkOwner: head.owner }),
  };
}

/** Nothing for a URL that does not end in an owner and a name, such as a folder's. */
async function hostedAt(url: string): Promise<HostedRepository | undefined> {
  const [, scheme = 'ssh', host, owner, name] = (url.includes(':') && HOSTED.exec(url)) || [];
  if (!host || !owner || !name) return undefined;
  return { host: scheme.includes('ssh') ? await hostBehind(host) : host, owner, name };
}

/** People with two accounts reach a host by an alias in their ssh settings. This connects to nothing. */
async function hostBehind(alias: string): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', alias], { stdin: 'ignore', reject: false });
  return (/^hostname (\S+)/m.exec(stdout)?.[1] ?? alias).replace(/^ssh\.(?=github\.com$)/, '');
}
