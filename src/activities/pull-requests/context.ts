import { type Discussion, readDiscussion } from '../../delivery/pull-requests/discussion.ts';
import { remoteHead } from '../../delivery/pull-requests/remote-branches.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { PullRequestSettings } from '../../domain/settings.ts';
import { openForge } from '../../forges/open-forge.ts';
import type { Forge, ForgePullRequest } from '../../forges/types.ts';
import { gitList } from '../../repository/git/git.ts';
import { isAncestor } from '../../repository/git/log.ts';
import type { Records } from '../../repository/git/types.ts';
import { type RemoteBranch, splitRemoteBranch } from '../../repository/git/user-checkout.ts';
import { type PullRequestRecord, readPullRequests } from '../../repository/records/pull-requests.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { RunFiles, type RunRef } from '../run-files.ts';

/** Names a pull request to its activities. `id` is empty until it has been assessed. */
export interface PullRequestRef extends RunRef {
  id: string;
  stories: string[];
  /** A head that a person has let go on without CI. */
  withoutCi?: string;
}

/** What the activities of a run's pull requests work with. */
export interface ForgeContext {
  run: RunFiles;
  repo: OpenRepository;
  records: Records;
  forge: Forge;
  settings: PullRequestSettings;
  /** The base, and the remote that pull requests are pushed to. */
  target: RemoteBranch;
  remote: string;
  /** All that are on record for the integration branch. */
  all: PullRequestRecord[];
}

export interface PullRequestContext extends ForgeContext {
  ref: PullRequestRef;
  record: PullRequestRecord;
}

export async function openForgeContext(run: RunFiles): Promise<ForgeContext> {
  const repo = await run.repository();
  const { forge: location, settings, git } = repo;
  const target = splitRemoteBranch(repo.base, await gitList(['remote'], git.clone.inUser));
  if (!location?.remote || !settings.pullRequests || !target)
    throw new Error(`The remote of ${repo.base} is gone from ${repo.root}.`);
  return {
    run,
    repo,
    records: git.records,
    forge: openForge(location, run.project.home),
    settings: settings.pullRequests,
    target,
    remote: location.remote,
    all: await readPullRequests(git.records, repo.branch),
  };
}

export async function openPullRequestContext(
  run: RunFiles,
  ref: PullRequestRef,
): Promise<PullRequestContext> {
  const context = await openForgeContext(run);
  const record = context.all.find(({ id }) => id === ref.id);
  if (!record) throw new Error(`The pull request ${ref.id} is not on record`);
  return { ...context, ref, record };
}

/** With `isFresh`, git itself is asked. The forge's API is cheaper, but may lag behind a push. */
export async function baseToday({ repo, forge, target }: ForgeContext, isFresh = false): Promise<string> {
  const base = await remoteHead(repo, target, isFresh ? undefined : await forge.branchHead(target.branch));
  if (base) return base;
  throw new Refusal({
    cause: `${repo.base} no longer exists.`,
    remedy: 'Set `base`, and run with --restart.',
  });
}

/** One that was merged into another branch has brought the base nothing, and so counts as closed. */
export async function pullRequestOnForge(
  context: Omit<PullRequestContext, 'ref'>,
): Promise<ForgePullRequest | undefined> {
  const { forge, repo, target, record } = context;
  const { id, number, merging } = record;
  const pull = await (number === undefined ? forge.findPullRequest(id) : forge.pullRequest(number));
  if (pull?.state === 'merged') return pull.base === target.branch ? pull : { ...pull, state: 'closed' };
  if (!pull || !merging) return pull;
  // If the request to merge is cut off, Gitea can move the base and still not count the pull request as merged.
  const base = await baseToday(context, true);
  // A head that the clone lacks is not in the base.
  const isInBase = await isAncestor(repo.git.clone.inClone, pull.head, base).catch(() => false);
  return isInBase ? { ...pull, state: 'merged' } : pull;
}

export function discussionOf({ forge, repo, record }: PullRequestContext): Promise<Discussion> {
  if (record.number === undefined)
    return Promise.resolve({ feedback: [], answered: new Set(), verdicts: [] });
  return readDiscussion(forge, record.number, repo.settings.forge?.reviewers ?? []);
}
