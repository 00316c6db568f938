import { Refusal } from '../domain/refusal.ts';
import type { Backlog, TickableBacklog } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { type StoryKey, trailerKey } from '../repository/git/commit-message.ts';
import { copyFilesToClone } from '../repository/git/copy-objects.ts';
import { listLanded } from '../repository/git/landed-stories.ts';
import { isAncestor } from '../repository/git/log.ts';
import { readBranchRefs } from '../repository/git/move-branch.ts';
import { type BranchCommit, compareWithBase } from '../repository/git/replay.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import { assembleCommits, type BranchComparison } from './assemble-commits.ts';
import { readBacklogs, withDependencies } from './story-dependencies.ts';
import { readTarget, type TargetBranch } from './target-branch.ts';

/** What one repository is to get, built in the private clone. */
export interface Delivery {
  repo: OpenRepository;
  /** The user's branch. Absent when the stories are published instead. */
  target?: TargetBranch;
  /** What the stories' commits were put on, and the result. */
  onto: string;
  commit: string;
  /** Whether the result is the proven tip, or has its very tree without the withdrawn commits. */
  proven: boolean;
  /** The commits of the integration branch that it brings. */
  branchCommits: BranchCommit[];
  /** Those that it does without: reverted stories, and their reverts. */
  withdrawn: BranchCommit[];
  /** The backlogs whose ticks are in this repository. */
  backlogs: TickableBacklog[];
}

export interface DeliveryRequest {
  repos: OpenRepository[];
  backlog?: Backlog;
  /** Empty means everything that has landed. */
  stories: string[];
  publish: boolean;
  warn: (text: string) => void;
}

/** Changes nothing of the user's. A repository that has nothing to get has no delivery. */
export async function buildDeliveries(request: DeliveryRequest): Promise<Delivery[]> {
  const compared = await Promise.all(request.repos.map((repo) => compareBranch(repo, request)));
  const comparisons = compared.filter((each) => each !== undefined);
  const [first] = comparisons;
  if (!first) throw new Refusal({ cause: 'No story has landed yet.', remedy: 'Start with `tidemill run`.' });
  await refuseUnlanded(request.stories, comparisons);

  const stories = comparisons.flatMap(({ lacking }) => lacking).flatMap(({ effects }) => effects);
  const { root } = first.repo.project;
  const paths = stories.map(({ backlog }) => backlog);
  const baseCommit = comparisons.find(({ repo }) => repo.root === root)?.onto ?? 'HEAD';
  const backlogs = await readBacklogs({ root, baseCommit }, paths, request.backlog);
  const wanted = await withDependencies(request.stories, first.repo, [...backlogs.values()], stories);
  const deliveries: Delivery[] = [];
  for (const comparison of comparisons) {
    const { repo, target, onto, proven, lacking } = comparison;
    const asked = lacking.filter(
      ({ effects }) => wanted.size === 0 || effects.some(({ id }) => wanted.has(id)),
    );
    const own = repo.root === root ? [...backlogs.values()] : [];
    const { commit, branchCommits } = await assembleCommits(comparison, asked, own);
    if (branchCommits.length === 0) continue;
    const withdrawn = asked.filter((each) => !branchCommits.includes(each));
    const { commits } = repo.git;
    const isProven =
      commit === proven ||
      (withdrawn.length > 0 && (await commits.treeOf(commit)) === (await commits.treeOf(proven)));
    deliveries.push({
      repo,
      target,
      onto,
      commit,
      proven: isProven,
      branchCommits,
      withdrawn,
      backlogs: own,
    });
  }
  return deliveries;
}

/** The stories that these commits land or revise, and leave done. */
export function storiesIn(branchCommits: BranchCommit[]): StoryKey[] {
  const last = new Map(
    branchCommits
      .flatMap(({ effects }) => effects)
      .filter(({ done, revision }) => done || revision === undefined)
      .map((effect) => [trailerKey(effect), effect]),
  );
  return [...last.values()].filter(({ done }) => done);
}

async function compareBranch(
  repo: OpenRepository,
  { publish, backlog, warn }: DeliveryRequest,
): Promise<BranchComparison | undefined> {
  const repository = repo.git;
  const { proven, branch, base: formerBase = repo.baseCommit } = await readBranchRefs(repository);
  if (!proven) return undefined;
  // The user may have moved the branch back to drop its last stories.
  const tip = branch && (await isAncestor(repository.clone.inUser, branch, proven)) ? branch : proven;
  if (branch && branch !== tip)
    warn(`Leaving out commits on ${repo.branch} that Tidemill has not proven. \`tidemill run\` checks them.`);
  const target = publish ? undefined : await readTarget(repo);
  const base = target?.head ?? formerBase;
  await copyFilesToClone(repository.clone, [tip, base]);

  // A branch that is only behind a remote base catches up with it. One that is itself the base was cut back on purpose.
  const isBehind =
    target?.branch !== repo.base && (await isAncestor(repository.clone.inClone, base, formerBase));
  const { lacking } = await compareWithBase(repository, {
    tip,
    base,
    formerBase,
    statusFiles: backlog?.statusFiles,
  });
  const onto = isBehind ? formerBase : base;
  const isAhead =
    (await isAncestor(repository.clone.inClone, formerBase, onto)) &&
    (await isAncestor(repository.clone.inClone, onto, tip));
  return { repo, target, onto, tip, proven, lacking, isAhead };
}

async function refuseUnlanded(ids: string[], comparisons: BranchComparison[]): Promise<void> {
  if (ids.length === 0) return;
  const stories = await Promise.all(
    comparisons.map(({ repo, tip, onto }) => listLanded(repo.git, tip, onto)),
  );
  const known = new Set(stories.flat().map(({ id }) => id));
  const faults = ids
    .filter((id) => !known.has(id))
    .map((id) => ({
      cause: `${oneLine(id)} has not landed.`,
      remedy: '`tidemill status` shows where each story stands.',
    }));
  if (faults.length > 0) throw new Refusal(...faults);
}
