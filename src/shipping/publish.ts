import { execa } from 'execa';
import which from 'which';
import { Refusal } from '../domain/refusal.ts';
import { clip, count, escapeMarkdown, oneLine } from '../domain/text.ts';
import { git, gitList } from '../git/git.ts';
import { log } from '../git/log.ts';
import { namesOf } from '../git/replay.ts';
import { sendOut } from '../git/transfer.ts';
import { digest } from '../home/files.ts';
import { reportMarkdown } from '../report/index.ts';
import type { PinnedSite } from './pinned.ts';
import { storiesIn, type Shipment } from './shipment.ts';

export interface Destination {
  remote: string;
  /** The branch on that remote which a pull request is for. */
  base: string;
}

const TIMEOUT_MS = 30 * 60_000;
// Within GitHub's limit for a body, and the system's for an argument.
const LONGEST_BODY = 40_000;

/** The remote of a remote base, or else the one to which git would push the base. */
export async function destinationOf({ root, base }: PinnedSite): Promise<Destination> {
  const remotes = await gitList(['remote'], { cwd: root });
  const name = base.replace(/^(refs\/)?remotes\//, '');
  const own = remotes.findLast((remote) => name.startsWith(`${remote}/`));
  if (own) return { remote: own, base: name.slice(own.length + 1) };

  const keys = [`branch.${base}.pushRemote`, 'remote.pushDefault', `branch.${base}.remote`];
  const set = await Promise.all(keys.map((key) => git(['config', key], { cwd: root, allow: [1] })));
  const remote = [...set, 'origin', ...(remotes.length === 1 ? remotes : [])].find((each) =>
    remotes.includes(each),
  );
  if (remote) return { remote, base };
  throw new Refusal({
    cause: `There is no remote to push to in ${root}.`,
    remedy:
      'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
  });
}

export function requireGh(): void {
  if (which.sync('gh', { nothrow: true })) return;
  throw new Refusal({
    cause: '--pr needs the GitHub CLI, `gh`, on PATH.',
    remedy: 'Install it, or use --push and open the pull request yourself.',
  });
}

/** Gives the name of the remote branch. It is the user's own push: their credentials and hooks apply, which LFS needs. */
export async function push(shipment: Shipment, { remote }: Destination): Promise<string> {
  const { site, commit, onto } = shipment;
  const name = await publicName(shipment);
  await sendOut(site.store.clone, commit, onto);
  const args = [
    'push',
    '--no-follow-tags',
    '--recurse-submodules=no',
    '--',
    remote,
    `${commit}:refs/heads/${name}`,
  ];
  const { failed, all } = await execa('git', args, {
    cwd: site.root,
    all: true,
    stdin: 'ignore',
    reject: false,
    timeout: TIMEOUT_MS,
  });
  if (!failed) return name;
  throw new Refusal({
    cause: `The push of ${name} to ${remote} was refused:\n${all}`,
    remedy: `Nothing was forced, and the stories are still on ${site.branch}. Put that right, and accept again.`,
  });
}

/** Gives its address. One that is open already has just been updated by the push. */
export async function openPullRequest(
  shipment: Shipment,
  { base }: Destination,
  head: string,
): Promise<string> {
  const args = [
    'pr',
    'create',
    '--base',
    base,
    '--head',
    head,
    '--title',
    titleOf(shipment),
    '--body',
    await bodyOf(shipment),
  ];
  const { failed, stdout, stderr } = await execa('gh', args, {
    cwd: shipment.site.root,
    stdin: 'ignore',
    reject: false,
    timeout: TIMEOUT_MS,
  });
  const address = failed ? /already exists:\s*(\S+)/.exec(stderr)?.[1] : stdout;
  if (address !== undefined) return address;
  throw new Refusal({
    cause: `${head} is pushed, but gh could not open a pull request:\n${stderr}`,
    remedy: 'Check `gh auth status`, and accept again.',
  });
}

/** It stays the same while the branch only grows, and is new once its history is, so no push ever needs force. */
async function publicName({ site, onto, commit, proven }: Shipment): Promise<string> {
  const [first] = await log(site.store.clone.inClone, [commit, `^${onto}`]);
  const history = proven ? (first?.id ?? commit) : commit;
  return `${site.branch}-${digest(`${site.project.workflowId}\0${history}`, 8)}`;
}

function titleOf({ landings }: Shipment): string {
  const [only, ...others] = landings;
  if (only && others.length === 0) return oneLine(only.message.split('\n')[0] ?? '');
  return oneLine(`${count(storiesIn(landings).length, 'story', 'stories')}: ${namesOf(landings)}`);
}

async function bodyOf({ site, landings }: Shipment): Promise<string> {
  // With the home deleted there is no run to report on.
  const report = await reportMarkdown(site.project).catch((error: unknown) => {
    if (error instanceof Refusal) return '';
    throw error;
  });
  return clip(`This brings in ${escapeMarkdown(namesOf(landings))}.\n\n${report}`, LONGEST_BODY);
}
