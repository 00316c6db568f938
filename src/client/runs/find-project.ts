// `status` loads this, so it keeps clear of zod and execa.
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { type Branches, branchesOf } from '../../settings/rules/branches.ts';
import { NO_GIT, notARepository } from '../../settings/rules/collect-faults.ts';
import type { Project } from '../../system/home-layout.ts';
import { openHome } from '../../system/home.ts';
import { projectFor, projectsOf, seenFrom } from '../../system/projects.ts';
import { askGit, locateCheckout } from '../../system/repository-id.ts';

/** A folder of the repository, or a project that an earlier answer named. */
export type Where = string | Project;

/** The project that a command means: the current base's, unless only another of this repository has run. */
export async function findProject(dir: Where): Promise<Project> {
  if (typeof dir !== 'string') return dir;
  const checkout = await locateCheckout(dir).catch(() => {
    throw new Refusal(NO_GIT);
  });
  if (!checkout) throw new Refusal(notARepository(path.resolve(dir)));
  const { root } = checkout;
  const home = await openHome();
  const known = await projectsOf(home, checkout);
  const [latest, ...others] = known;
  if (latest && others.length === 0) return seenFrom(latest, root);

  const { branch } = await branchesToday(root);
  const meant =
    known.find((project) => project.branch === branch) ??
    known.find((project) => project.root === root) ??
    latest;
  return meant ? seenFrom(meant, root) : projectFor(home, checkout, branch ?? 'HEAD');
}

/** As today's settings and the checked-out branch have them. */
export async function branchesToday(root: string): Promise<Partial<Branches>> {
  // The schema takes longer to load than all the rest of `status`, which seldom needs it.
  const { basics } = await (await import('../../settings/index.ts')).readSettings(root);
  const head = await askGit(root, 'symbolic-ref', '--quiet', 'HEAD');
  return branchesOf(basics, head?.replace(/^refs\/heads\//, '')) ?? { branch: basics.branch };
}
