import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { passed } from '../domain/evidence.ts';
import type { Backlog } from '../domain/story.ts';
import { checksFor, rejectionOf } from '../gates/index.ts';
import type { Project } from '../home/layout.ts';
import { endJobs } from '../jobs/index.ts';
import { SetupFailure } from '../worktrees/worktree.ts';
import { hasOpenRun, worktreesOf } from './pinned.ts';
import { storiesIn, type Shipment } from './shipment.ts';

/** Holds the jobs of commands that ran outside any run, a folder for each command. */
export function errandsFolder(project: Project): string {
  return path.join(project.folder, 'errands');
}

/** Runs the pinned checks on a shipment, and tells what failed if anything did. */
export async function failureOf(
  shipment: Shipment,
  pinned: Backlog | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { site, onto, commit, landings } = shipment;
  const brought = storiesIn(landings);
  const stories =
    pinned?.stories.filter(({ id, hash }) => brought.some((each) => each.id === id && each.hash === hash)) ??
    [];
  const checks = checksFor(site.settings, await site.store.commits.changedPaths(onto, commit), stories);

  const holder = `accept-${randomUUID()}`;
  const folder = path.join(errandsFolder(site.project), holder);
  const worktrees = worktreesOf(site);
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
    // A live run goes on using the worktree, and tears it down when it ends.
    if (!(await hasOpenRun(site.project)))
      await worktrees.tearDown({
        folder: path.join(folder, 'teardown'),
        tries: 0,
        signal: new AbortController().signal,
      });
  }
}
