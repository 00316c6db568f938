import type { BranchCommit } from '../../repository/git/replay.ts';
import { collecting } from '../../settings/rules/collect-faults.ts';
import type { Project } from '../../system/home-layout.ts';
import { listRuns } from '../runs/past-runs.ts';
import { readStatus, type Status } from '../runs/read-status.ts';
import { readSteps, type StoredStep } from '../runs/steps.ts';

/** The run that made a commit, and the steps on its story that led to it. */
export interface WorkBehind {
  status: Status;
  steps: StoredStep[];
}

/**
 * By commit, for those whose run the home still has. Steps are matched by time, since a replay keeps a commit's
 * author date but not its id, and since the story's later steps may be a revision that has not landed.
 */
export async function workBehind(
  project: Project,
  commits: BranchCommit[],
): Promise<Map<string, WorkBehind>> {
  const found = new Map<string, WorkBehind>();
  for (const run of (await collecting([], () => listRuns(project))) ?? []) {
    const sought = commits.filter(
      (commit) =>
        !found.has(commit.id) &&
        run.view.startedAt < madeBy(commit) &&
        run.view.stories.some(({ id }) => id === storyOf(commit)),
    );
    if (sought.length === 0) continue;
    const [status, all] = await Promise.all([readStatus(project, run), readSteps(project, run.view.epoch)]);
    for (const commit of sought) {
      const id = storyOf(commit);
      const previous = commits.slice(0, commits.indexOf(commit)).findLast((each) => storyOf(each) === id);
      const [since, until] = [previous ? madeBy(previous) : 0, madeBy(commit)];
      const steps = all.filter(
        ({ story, startedAt }) => story === id && startedAt >= since && startedAt < until,
      );
      if (steps.length > 0) found.set(commit.id, { status, steps });
    }
  }
  return found;
}

function storyOf({ effects: [effect] }: BranchCommit): string | undefined {
  return effect?.id;
}

/** The end of the second in which it was first made. */
function madeBy({ author }: BranchCommit): number {
  return (parseInt(author.date.slice('@'.length)) + 1) * 1000;
}
