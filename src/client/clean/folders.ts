import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { commandJobsFolder } from '../../delivery/run-checks.ts';
import { PastWork } from '../../evidence/past-work.ts';
import { readFigures } from '../../evidence/run-figures.ts';
import { listStoredRuns } from '../../evidence/stored-runs.ts';
import { listWorktrees, removeFreeWorktrees, sizeOf } from '../../repository/worktrees/index.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { listFolder, removeFolder } from '../../system/files.ts';
import { type Project, stepsFolder } from '../../system/home-layout.ts';
import { readOutstanding } from '../landed/outstanding.ts';
import type { Leftover } from './types.ts';

const DAY_MS = 24 * 60 * 60_000;

export async function leftoverWorktrees(repo: OpenRepository): Promise<Leftover[]> {
  let removing: Promise<void> | undefined;
  const remove = (): Promise<void> => (removing ??= removeWorktrees(repo));
  return (await listWorktrees(repo.folder)).map(({ path: folder, bytes, holder }) => ({
    what: `worktree ${folder}`,
    bytes,
    ...(holder === undefined ? { reason: 'free', remove } : { reason: `held by ${holder}` }),
  }));
}

/** A run's final view and figures stay, so that the list of runs and the statistics do. */
export async function leftoverLogs(project: Project): Promise<Leftover[]> {
  const leftovers: Leftover[] = [];
  const needed = await runsOfUnacceptedWork(project);
  for (const [index, run] of (await listStoredRuns(project)).entries()) {
    const { epoch, finalView } = run;
    const folder = stepsFolder(project, epoch);
    if (!existsSync(folder)) continue;
    const logs = { what: `logs of run ${epoch}`, bytes: await sizeOf(folder) };
    const remove = async (): Promise<void> => {
      // A run whose files are damaged is removed all the same.
      await readFigures(project, run).catch(() => undefined);
      await removeFolder(folder);
    };
    if (!finalView) leftovers.push({ ...logs, reason: 'it has not ended' });
    else if (index === 0) leftovers.push({ ...logs, reason: 'the last run' });
    else if (needed.has(epoch)) leftovers.push({ ...logs, reason: 'evidence for work that is not accepted' });
    else leftovers.push({ ...logs, reason: 'an earlier run', remove });
  }
  for (const name of await listFolder(commandJobsFolder(project))) {
    const folder = path.join(commandJobsFolder(project), name);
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

async function runsOfUnacceptedWork(project: Project): Promise<Set<string | undefined>> {
  const [{ unaccepted }, past] = await Promise.all([
    readOutstanding(project),
    PastWork.open(project, undefined),
  ]);
  const epochs = new Set<string | undefined>();
  for (const story of unaccepted)
    for (const revision of [undefined, ...story.revisions.map(({ id }) => id)])
      epochs.add((await past.workOn(story, revision))?.view.epoch);
  return epochs;
}

/** Both steps pass over any worktree that a run has taken since it was listed. */
async function removeWorktrees(repo: OpenRepository): Promise<void> {
  const folder = path.join(commandJobsFolder(repo.project), `clean-${randomUUID()}`);
  await repo.worktrees.tearDown({ folder, tries: 0, signal: new AbortController().signal });
  await removeFreeWorktrees(repo.project.home, repo.folder);
}
