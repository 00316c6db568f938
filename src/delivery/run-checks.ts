import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { passed } from '../domain/evidence.ts';
import type { Backlog } from '../domain/story.ts';
import { checksFor, rejectionOf } from '../gates/index.ts';
import { endJobs } from '../jobs/index.ts';
import { copySettings } from '../repository/git/clone.ts';
import { SetupFailure } from '../repository/worktrees/types.ts';
import type { Project } from '../system/home-layout.ts';
import { type Delivery, storiesIn } from './build-delivery.ts';

/** Holds the jobs of commands that ran outside any run, a folder for each command. */
export function commandJobsFolder(project: Project): string {
  return path.join(project.folder, 'errands');
}

/** Runs the pinned checks on a delivery, and tells what failed if anything did. */
export async function failureOf(
  delivery: Delivery,
  pinned: Backlog | undefined,
  signal: AbortSignal,
  hasOpenRun: () => Promise<boolean>,
): Promise<string | undefined> {
  const { repo, onto, commit, branchCommits } = delivery;
  const brought = storiesIn(branchCommits);
  const stories =
    pinned?.stories.filter(({ id, hash }) => brought.some((each) => each.id === id && each.hash === hash)) ??
    [];
  const checks = checksFor(repo.settings, await repo.git.commits.changedPaths(onto, commit), stories);

  // The checkout may have been moved or unlocked since the run.
  await copySettings(repo.git.clone);
  const holder = `accept-${randomUUID()}`;
  const folder = path.join(commandJobsFolder(repo.project), holder);
  const { worktrees } = repo;
  try {
    const scope = { folder: path.join(folder, 'checks'), tries: 0, signal };
    const results = await worktrees.check({ holder, scope, lane: 'merge', commit, base: onto, checks });
    const red = results.find((result) => !passed(result));
    return red && `${rejectionOf(red).summary}\n${red.output}\nIts log is ${red.log}`;
  } catch (error) {
    if (error instanceof SetupFailure) return error.message;
    throw error;
  } finally {
    await endJobs(path.join(folder, 'checks'));
    await worktrees.release(holder);
    const scope = { folder: path.join(folder, 'teardown'), tries: 0, signal: new AbortController().signal };
    // A live run goes on using the worktree, and tears it down when it ends.
    if (!(await hasOpenRun())) await worktrees.tearDown(scope);
  }
}
