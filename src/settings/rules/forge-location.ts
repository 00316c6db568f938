import type { Rules } from '../../domain/rules.ts';
import { Refusal } from '../../domain/refusal.ts';
import { type ForgeLocation, type Settings, SETTINGS_FILE } from '../../domain/settings.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { openForge } from '../../forges/open-forge.ts';
import { ServiceUnavailable } from '../../forges/types.ts';
import {
  type HostedRepository,
  noRemoteFault,
  repositoryOwner,
  readRemotes,
  type Remotes,
  repositoryOfRemote,
} from '../../repository/git/remotes.ts';
import { currentBranch, findRoot } from '../../repository/git/user-checkout.ts';
import { branchesOf } from './branches.ts';
import { policyOf } from './workflow-policy.ts';

type ForgeUse = Pick<Settings, 'forge' | 'tracker' | 'pullRequests'>;

interface LocatedForge {
  forge: ForgeLocation;
  /** With pull requests: the forge's branch that they are for, such as `origin/main`. */
  base?: string;
}

const GITHUB_API = 'https://api.github.com';

/** What the settings say, completed from the remotes. Nothing if neither issues nor pull requests need a forge. */
export async function locateForge(
  root: string,
  base: string,
  settings: ForgeUse,
): Promise<LocatedForge | undefined> {
  const { forge: written, tracker, pullRequests } = settings;
  if (!pullRequests && tracker?.use !== 'forge') return undefined;
  const remotes = (await findRoot(root)) ? await readRemotes(root, base, written?.remote) : undefined;
  if (written?.remote && remotes?.remote !== written.remote)
    throw refusal(
      `forge.remote is "${written.remote}", and there is no such remote.`,
      '`git remote` lists them.',
    );
  if (pullRequests && !remotes) throw new Refusal(noRemoteFault(root));

  const place = placeOf(written ?? {}, remotes?.target);
  if (!remotes) return { forge: place };
  const owner = remotes.head && repositoryOwner(remotes.head.fullName);
  const isFork = owner !== undefined && !isSame(owner, repositoryOwner(place.repository));
  const forge = { ...place, remote: remotes.remote, ...(isFork && { forkOwner: owner }) };
  if (!pullRequests) return { forge };
  return { forge, base: `${await remoteWithBase(root, remotes, place.repository)}/${remotes.branch}` };
}

/** Otherwise it would show only when the first story has landed. A forge that is down keeps no run from starting. */
export async function refuseBadToken(rules: Rules, home: string): Promise<void> {
  const location = policyOf(rules).pullRequests && rules.repositories[HOME_REPOSITORY]?.forge;
  if (!location) return;
  try {
    await openForge(location, home).ownLogin();
  } catch (error) {
    if (!(error instanceof ServiceUnavailable)) throw error;
  }
}

/** For a command that pins no rules. It may be outside a repository, if the settings say everything. */
export async function forgeOfCheckout(
  root: string,
  settings: ForgeUse & Pick<Settings, 'base'>,
): Promise<ForgeLocation | undefined> {
  const checkedOut = (await findRoot(root)) && (await currentBranch(root));
  return (await locateForge(root, branchesOf(settings, checkedOut)?.base ?? 'HEAD', settings))?.forge;
}

function placeOf(written: Partial<ForgeLocation>, hosted: HostedRepository | undefined): ForgeLocation {
  const host = written.url ? /\/\/([^/:]+)/.exec(written.url)?.[1] : hosted?.host;
  const isGitHub = /^(www\.|api\.)?github\.com$/i.test(host ?? '');
  const use = written.use ?? (isGitHub ? 'github' : undefined);
  if (host && !use)
    throw refusal(
      `Tidemill cannot tell what kind of forge ${host} is.`,
      'Set forge.use to github, gitea or forgejo.',
    );

  const ofGitHub = hosted && !isGitHub ? `${hosted.origin}/api/v3` : GITHUB_API;
  const url = written.url ?? (use === 'github' ? ofGitHub : hosted?.origin);
  const repository = written.repository ?? hosted?.fullName;
  if (use && url && repository) return { use, url: url.replace(/\/+$/, ''), repository };
  const missing = Object.entries({ use, url, repository }).flatMap(([key, value]) =>
    value ? [] : `forge.${key}`,
  );
  throw refusal('No remote says where the forge is.', `Add a remote, or set ${missing.join(', ')}.`);
}

/** A fork's copy of the branch is stale more often than not. */
async function remoteWithBase(
  root: string,
  { names, baseRemote }: Remotes,
  repository: string,
): Promise<string> {
  const usual = await repositoryOfRemote(root, baseRemote);
  if (!usual || isSame(usual.fullName, repository)) return baseRemote;
  for (const name of names)
    if (isSame((await repositoryOfRemote(root, name))?.fullName ?? '', repository)) return name;
  // A repository that was renamed still answers to its old name.
  if (isSame(repositoryOwner(usual.fullName), repositoryOwner(repository))) return baseRemote;
  throw refusal(
    `Pull requests are for ${repository}, and no remote leads there.`,
    'Add one with `git remote add upstream URL`.',
  );
}

function isSame(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

function refusal(cause: string, remedy: string): Refusal {
  return new Refusal({ file: SETTINGS_FILE, cause, remedy });
}
