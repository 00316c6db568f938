import { openPinned } from '../delivery/open-repositories.ts';
import { leftoverLogs, leftoverWorktrees } from './clean/folders.ts';
import type { Leftover } from './clean/types.ts';
import { leftoverRefs } from './clean/refs.ts';
import { refuseInsideJob } from './inside-job.ts';
import { findProject, type Where } from './runs/find-project.ts';

export interface CleanRequest {
  /** Without it, nothing is removed. */
  remove: boolean;
  /** Whether saved work that has not landed goes too. */
  unlanded: boolean;
}

export type CleanItem = Omit<Leftover, 'remove'>;

export async function cleanProject(
  where: Where,
  { remove, unlanded }: CleanRequest,
): Promise<{ going: CleanItem[]; staying: CleanItem[] }> {
  refuseInsideJob('clean');
  const project = await findProject(where);
  const leftovers = await leftoverLogs(project);
  for (const repo of (await openPinned(project)).repos)
    leftovers.push(...(await leftoverWorktrees(repo)), ...(await leftoverRefs(repo, { unlanded })));

  const going = leftovers.filter((leftover) => leftover.remove);
  if (remove) for (const leftover of going) await leftover.remove?.();
  return { going, staying: leftovers.filter((leftover) => !leftover.remove) };
}
