import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { listFolder } from '../home/files.ts';
import { stepsFolder, type Project } from '../home/layout.ts';
import { listKeptRuns } from '../runs/receipts.ts';
import { worktreesOf, type PinnedSite } from '../shipping/pinned.ts';
import { errandsFolder } from '../shipping/prove.ts';
import { listWorktrees, removeFreeWorktrees, sizeOf } from '../worktrees/index.ts';
import type { Leftover } from './leftover.ts';

const DAY_MS = 24 * 60 * 60_000;

export async function leftoverWorktrees(site: PinnedSite): Promise<Leftover[]> {
  let removing: Promise<void> | undefined;
  const remove = (): Promise<void> => (removing ??= removeWorktrees(site));
  return (await listWorktrees(site.folder)).map(({ path: folder, bytes, holder }) => ({
    what: `worktree ${folder}`,
    bytes,
    ...(holder === undefined ? { reason: 'free', remove } : { reason: `held by ${holder}` }),
  }));
}

/** A run's receipt stays, so that the list of runs does. */
export async function leftoverLogs(project: Project): Promise<Leftover[]> {
  const leftovers: Leftover[] = [];
  for (const [index, { epoch, receipt }] of (await listKeptRuns(project)).entries()) {
    const folder = stepsFolder(project, epoch);
    if (!existsSync(folder)) continue;
    const logs = { what: `logs of run ${epoch}`, bytes: await sizeOf(folder) };
    if (!receipt) leftovers.push({ ...logs, reason: 'it has not ended' });
    else if (index === 0) leftovers.push({ ...logs, reason: 'the last run' });
    else leftovers.push({ ...logs, reason: 'an earlier run', remove: () => removeFolder(folder) });
  }
  for (const name of await listFolder(errandsFolder(project))) {
    const folder = path.join(errandsFolder(project), name);
    if (Date.now() - (await stat(folder)).mtimeMs < DAY_MS) continue;
    leftovers.push({
      what: `logs of ${name}`,
      bytes: await sizeOf(folder),
      reason: 'over a day old',
      remove: () => removeFolder(folder),
    });
  }
  return leftovers;
}

/** Both steps pass over any worktree that a run has taken since it was listed. */
async function removeWorktrees(site: PinnedSite): Promise<void> {
  const folder = path.join(errandsFolder(site.project), `clean-${randomUUID()}`);
  await worktreesOf(site).tearDown({ folder, tries: 0, signal: new AbortController().signal });
  await removeFreeWorktrees(site.project.home, site.folder);
}

function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
