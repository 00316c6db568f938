// Puts the commits that a delivery is to bring on the commit that gets them.
import { Refusal } from '../domain/refusal.ts';
import type { TickableBacklog } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { gitList } from '../repository/git/git.ts';
import { type BranchCommit, nameOfCommit, replayCommit } from '../repository/git/replay.ts';
import { landingsBefore, revisionWithoutStory } from '../repository/git/revised-stories.ts';
import { withdrawnAmong } from '../repository/git/withdrawn-stories.ts';
import type { OpenRepository } from '../settings/rules/open-repository.ts';
import type { TargetBranch } from './target-branch.ts';

export interface BranchComparison {
  repo: OpenRepository;
  target?: TargetBranch;
  onto: string;
  tip: string;
  proven: string;
  lacking: BranchCommit[];
  /** Whether the tip can be had by a fast-forward. */
  isAhead: boolean;
}

/** Leaves out reverted stories and their reverts, if the rest gives the same files. */
export async function assembleCommits(
  comparison: BranchComparison,
  asked: BranchCommit[],
  backlogs: TickableBacklog[],
): Promise<{ commit: string; branchCommits: BranchCommit[] }> {
  const { repo, target, tip, lacking, isAhead } = comparison;
  const { clone, commits } = repo.git;
  const statusFiles = backlogs.flatMap((backlog) => backlog.statusFiles);
  const whole =
    isAhead && asked.length === lacking.length ? tip : await replayAll(comparison, asked, backlogs);
  const withdrawn = await withdrawnAmong(clone.inUser, asked, statusFiles);

  // A pull request that has the story must get its revert.
  if (withdrawn.length > 0 && (target || !(await isPushed(repo, withdrawn)))) {
    const branchCommits = asked.filter((each) => !withdrawn.includes(each));
    const commit = await replayAll(comparison, branchCommits, backlogs);
    if (!(commit instanceof Refusal)) {
      const differing = whole instanceof Refusal ? [] : await commits.changedPaths(whole, commit);
      if (differing.every((file) => statusFiles.includes(file))) return { commit, branchCommits };
    }
  }
  if (whole instanceof Refusal) throw whole;
  return { commit: whole, branchCommits: asked };
}

async function isPushed({ git }: OpenRepository, [first]: BranchCommit[]): Promise<boolean> {
  const args = ['for-each-ref', '--count=1', `--contains=${first?.id ?? ''}`, 'refs/remotes/'];
  return (await gitList(args, git.clone.inUser)).length > 0;
}

/** Gives the last commit, or why these do not apply. */
async function replayAll(
  { repo, onto, target }: BranchComparison,
  branchCommits: BranchCommit[],
  backlogs: TickableBacklog[],
): Promise<string | Refusal> {
  const branch = target?.branch ?? repo.base;
  const landings = await landingsBefore(repo.git, onto, branchCommits);
  let commit = onto;
  for (const original of branchCommits) {
    const orphan = revisionWithoutStory(original, landings);
    if (orphan) {
      return new Refusal({
        cause: `${oneLine(orphan.id)} has a revision, but ${branch} has reverted or lost the story itself.`,
        remedy: 'Name the other stories, or use `tidemill run` to go on from your branch as it is now.',
      });
    }
    for (const effect of original.effects) landings.apply(effect);
    if (original.parents[0] === commit) {
      commit = original.id;
      continue;
    }
    const backlog = backlogs.find(({ path }) => path === original.effects[0]?.backlog);
    // With its old date, a second push makes the same commit again, and so only adds to the first.
    const date = target ? undefined : original.committedAt;
    const replayed = await replayCommit(repo.git, original, commit, backlog, date);
    if (replayed.kind === 'conflict') {
      return new Refusal({
        cause: `${nameOfCommit(original)} does not apply to ${branch}: it conflicts in ${replayed.files.join(', ')}.`,
        remedy:
          'Name the stories that it builds on too, or use `tidemill run` to redo it on your branch as it is now.',
      });
    }
    commit = replayed.commit;
  }
  return commit;
}
