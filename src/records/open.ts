import type { Records } from '../git/repository.ts';
import { openStore } from '../git/store.ts';
import { type Project, repositoryFolder } from '../home/layout.ts';
import { openEntries } from './ledger.ts';
import { FIX_BACKLOG } from './made-backlogs.ts';
import { pendingStories } from './pending.ts';

/** For commands, which need neither a run nor settings to read them. */
export async function recordsOf(project: Project): Promise<Records> {
  const { root, branch } = project;
  return (await openStore({ root, branch, folder: repositoryFolder(project, root) })).records;
}

/** Whether a sweep has anything to do: an open entry, or a fix that a review asked for. */
export async function hasDeferredWork(project: Project): Promise<boolean> {
  const records = await recordsOf(project);
  const [entries, pending] = await Promise.all([
    openEntries(records),
    pendingStories(records, project.branch),
  ]);
  return entries.length > 0 || pending.some(({ backlog }) => backlog === FIX_BACKLOG);
}
