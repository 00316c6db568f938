import { closeOnAccept } from '../backlog/tick.ts';
import { buildDeliveries, type Delivery, storiesIn } from '../delivery/build-delivery.ts';
import { openPinned } from '../delivery/open-repositories.ts';
import { openPullRequest, push, requireGh } from '../delivery/publish.ts';
import { pushTargetOf } from '../delivery/remotes.ts';
import { failureOf } from '../delivery/run-checks.ts';
import type { TargetBranch } from '../delivery/target-branch.ts';
import { describePullRequest } from '../delivery/text/describe.ts';
import { syncThreads } from '../delivery/threads/sync-threads.ts';
import { refuseOverlap } from '../delivery/uncommitted-work.ts';
import { updateCheckout } from '../delivery/update-checkout.ts';
import { type Backlog, HOME_REPOSITORY, isTracked } from '../domain/story.ts';
import { messageOf } from '../domain/text.ts';
import { hasOpenRun, rulesOfRun } from '../evidence/stored-runs.ts';
import { namesOfCommits } from '../repository/git/replay.ts';
import { collecting } from '../settings/rules/collect-faults.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import { refuseInsideJob } from './inside-job.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';

export interface AcceptRequest {
  /** Empty means everything that has landed. */
  stories: string[];
  to: 'checkout' | 'remote' | 'pull-request';
}

/** Each repository is told of as it is done, since a later one may still be refused. */
export type AcceptEvent =
  | { kind: 'notice'; text: string }
  | { kind: 'checking'; stories: string; branch: string }
  /** `root` is set for a repository other than the project's own. */
  | { kind: 'accepted'; stories: string; branch: string; root: string | undefined }
  | { kind: 'pushed'; stories: string; remote: string; branch: string }
  | { kind: 'pull-request'; url: string };

type On = (event: AcceptEvent) => void;

export interface AcceptListener {
  on: On;
  /** Wraps the checks, which are the one part that can be given up with nothing changed. */
  interruptible: <T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>;
}

export type AcceptResult = { kind: 'done' | 'nothing' | 'stopped' } | { kind: 'failed'; failure: string };

export async function acceptStories(
  where: Where,
  { stories, to }: AcceptRequest,
  { on, interruptible }: AcceptListener,
): Promise<AcceptResult> {
  refuseInsideJob('accept');
  if (to === 'pull-request') requireGh();
  const { repos, backlog } = await openPinned(await findProject(where));
  const warn = (text: string): void => on({ kind: 'notice', text });
  const deliveries = await buildDeliveries({ repos, backlog, stories, publish: to !== 'checkout', warn });
  if (deliveries.length === 0) return { kind: 'nothing' };

  // Whatever can be refused is refused before the checks, which may take long.
  for (const delivery of deliveries)
    await (delivery.target ? refuseOverlap(delivery, delivery.target.head) : pushTargetOf(delivery.repo));
  const checked = await interruptible((signal) => checkAll(deliveries, backlog, signal, on));
  if (checked.kind !== 'done') return checked;
  for (const delivery of deliveries)
    await (delivery.target
      ? acceptIntoCheckout(delivery, delivery.target, backlog, on)
      : publish(delivery, to, repos, on));
  return { kind: 'done' };
}

async function checkAll(
  deliveries: Delivery[],
  backlog: Backlog | undefined,
  signal: AbortSignal,
  on: On,
): Promise<AcceptResult> {
  try {
    for (const delivery of deliveries.filter(({ proven }) => !proven)) {
      const { repo, target, branchCommits } = delivery;
      on({ kind: 'checking', stories: namesOfCommits(branchCommits), branch: target?.branch ?? repo.base });
      const failure = await failureOf(delivery, backlog, signal, () => hasOpenRun(repo.project));
      signal.throwIfAborted();
      if (failure !== undefined) return { kind: 'failed', failure };
    }
    return { kind: 'done' };
  } catch (error) {
    if (signal.aborted) return { kind: 'stopped' };
    throw error;
  }
}

async function acceptIntoCheckout(
  delivery: Delivery,
  target: TargetBranch,
  backlog: Backlog | undefined,
  on: On,
): Promise<void> {
  const { repo, branchCommits } = delivery;
  await updateCheckout(delivery, target);
  const root = repo.root === repo.project.root ? undefined : repo.root;
  on({ kind: 'accepted', stories: namesOfCommits(branchCommits), branch: target.branch, root });
  if (!backlog) return;
  if (isTracked(backlog)) return updateIssues(repo, on);
  const ids = storiesIn(branchCommits)
    .filter((story) => story.backlog === backlog.path)
    .map(({ id }) => id);
  for (const text of await closeOnAccept({ root: repo.project.root, backlog, ids }))
    on({ kind: 'notice', text });
}

/** The stories are in the user's branch by now, so a tracker that is down is only a notice. */
async function updateIssues(repo: OpenRepository, on: On): Promise<void> {
  const view = (await collecting([], () => findRun(repo.project)))?.view;
  const rules = view && (await rulesOfRun(repo.project, view));
  if (!view || !rules || repo.name !== HOME_REPOSITORY) return;
  await syncThreads({ repo, rules, view }).catch((error: unknown) =>
    on({ kind: 'notice', text: `The issues are left for the next run to close: ${messageOf(error)}` }),
  );
}

async function publish(
  delivery: Delivery,
  to: AcceptRequest['to'],
  repos: OpenRepository[],
  on: On,
): Promise<void> {
  const destination = await pushTargetOf(delivery.repo);
  const branch = await push(delivery, destination);
  on({ kind: 'pushed', stories: namesOfCommits(delivery.branchCommits), remote: destination.remote, branch });
  if (to !== 'pull-request') return;
  const home = repos.find(({ name }) => name === HOME_REPOSITORY) ?? delivery.repo;
  const latest = await collecting([], () => findRun(home.project));
  const text = await describePullRequest(delivery, home.git.records, latest?.view);
  on({ kind: 'pull-request', url: await openPullRequest(delivery, destination, branch, text) });
}
