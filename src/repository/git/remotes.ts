// Where stories are pushed and proposed. In a fork, those are two repositories.
import { execa } from 'execa';
import type { Fault } from '../../domain/refusal.ts';
import { readConfig } from './config.ts';
import { git, gitList } from './git.ts';
import { splitRemoteBranch } from './user-checkout.ts';

export interface Remotes {
  names: string[];
  /** The remote to push to. */
  remote: string;
  /** The branch that a pull request is for. */
  branch: string;
  /** The remote that is taken to have that branch. */
  baseRemote: string;
  /** The repository that is pushed to. */
  head?: HostedRepository;
  /** The repository that a pull request is for. */
  target?: HostedRepository;
}

export interface HostedRepository {
  host: string;
  /** The server's root on the web, with no credentials. */
  origin: string;
  /** `OWNER/NAME`. */
  fullName: string;
}

const UPSTREAM = 'upstream';
const HOSTED =
  /^(?:([a-z+]+):\/\/)?(?:[^@/]+@)?(\w[\w.-]*)(?:(:\d+)\/|[:/]\/?)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;

/** Nothing if there is no remote to push to. `chosen` wins over git's own choice. */
export async function readRemotes(root: string, base: string, chosen?: string): Promise<Remotes | undefined> {
  const names = await gitList(['remote'], { cwd: root });
  const config = new Map(await readConfig({ cwd: root }, ['--list']));
  const firstRemote = (...wanted: (string | undefined)[]): string | undefined =>
    wanted.find((name) => name !== undefined && names.includes(name));

  const remoteBase = splitRemoteBranch(base, names);
  const branch = remoteBase?.branch ?? base;
  const tracked = remoteBase?.remote ?? config.get(`branch.${branch}.remote`);
  const remote = firstRemote(
    chosen,
    config.get(`branch.${branch}.pushremote`),
    config.get('remote.pushdefault'),
    // By convention, `upstream` is the repository that `origin` is a fork of.
    tracked === UPSTREAM ? 'origin' : undefined,
    tracked,
    'origin',
    names.length === 1 ? names[0] : undefined,
  );
  if (!remote) return undefined;

  // `gh repo set-default` marks a remote with `base`, or with the name of a repository that has no remote.
  const marked = remoteBase ? undefined : names.find((name) => config.has(`remote.${name}.gh-resolved`));
  const named = marked && /[^/]+\/[^/]+$/.exec(config.get(`remote.${marked}.gh-resolved`) ?? '')?.[0];
  const baseRemote = firstRemote(remoteBase?.remote, marked, UPSTREAM, tracked) ?? remote;
  const head = await repositoryOfRemote(root, remote, '--push');
  const target = await repositoryOfRemote(root, baseRemote);
  return {
    names,
    remote,
    branch,
    baseRemote,
    head,
    target: target && { ...target, fullName: named ?? target.fullName },
  };
}

export async function repositoryOfRemote(
  root: string,
  remote: string,
  ...options: '--push'[]
): Promise<HostedRepository | undefined> {
  const url = await git(['remote', 'get-url', ...options, '--', remote], { cwd: root });
  // `insteadOf` may have led to a mirror.
  const written = (): Promise<string> => git(['config', `remote.${remote}.url`], { cwd: root, allow: [1] });
  return (await hostedAt(url)) ?? hostedAt(await written());
}

export function repositoryOwner(fullName: string): string {
  return fullName.slice(0, fullName.indexOf('/'));
}

export function noRemoteFault(root: string): Fault {
  return {
    cause: `There is no remote to push to in ${root}.`,
    remedy:
      'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
  };
}

/** Nothing for a URL that does not end in an owner and a name, such as a folder's. */
async function hostedAt(url: string): Promise<HostedRepository | undefined> {
  const [, scheme = 'ssh', written, port = '', fullName] = (url.includes(':') && HOSTED.exec(url)) || [];
  if (!written || !fullName) return undefined;
  const host = scheme.includes('ssh') ? await hostBehind(written) : written;
  return {
    host,
    origin: scheme.startsWith('http') ? `${scheme}://${host}${port}` : `https://${host}`,
    fullName,
  };
}

/** People with two accounts reach a host by an alias in their ssh settings. This connects to nothing. */
async function hostBehind(alias: string): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', alias], { stdin: 'ignore', reject: false });
  return (/^hostname (\S+)/m.exec(stdout)?.[1] ?? alias).replace(/^ssh\.(?=github\.com$)/, '');
}
