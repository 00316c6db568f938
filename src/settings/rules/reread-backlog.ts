// Reading a live run's backlog again.
import path from 'node:path';
import { type BacklogRequest, loadBacklog } from '../../backlog/index.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import { type Backlog, HOME_REPOSITORY } from '../../domain/story.ts';
import { digest, readJson, writeAtomically } from '../../system/files.ts';
import { pinnedBacklogFile, type Project } from '../../system/home-layout.ts';
import { backlogFiles } from './backlog.ts';
import { withRepositoryNames } from './other-repositories.ts';
import { hashSources } from './stored-rules.ts';

export type BacklogReading = Pick<Rules, 'backlog' | 'sources'>;

/** From the user's checkout, which is the one place that no agent works in. */
export async function rereadBacklog(project: Project, rules: Rules): Promise<BacklogReading> {
  if (!readsBacklog(rules)) {
    const cause = `The live run is a ${rules.task.kind}, which takes no stories from a backlog.`;
    throw new Refusal({ cause, remedy: 'The next `tidemill run` takes them.' });
  }
  const { root } = rules.repositories[HOME_REPOSITORY] ?? project;
  const backlog = await withRepositoryNames(root, await loadBacklog({ root, ...sameBacklog(rules) }));
  return {
    backlog,
    sources: await hashBacklogFiles(root, backlog),
  };
}

/** How to read it again. One that has had no story yet has shown no format. */
export function sameBacklog({ backlog, settings }: Rules): Omit<BacklogRequest, 'root'> {
  const isEmpty = backlog.stories.length === 0;
  const { format, order } = isEmpty ? settings : backlog;
  return { file: backlog.path, format, order, mayBeEmpty: isEmpty };
}

export function hashBacklogFiles(root: string, backlog: Backlog): Promise<Rules['sources']> {
  return hashSources(backlogFiles(backlog).map((file) => path.resolve(root, file)));
}

export function readsBacklog({ task, backlog }: Rules): boolean {
  return task.kind === 'backlog' || (task.kind === 'revise' && backlog.stories.length > 0);
}

/** Gives the id by which a signal names it. */
export async function pinBacklog(project: Project, epoch: string, reading: BacklogReading): Promise<string> {
  const content = JSON.stringify(reading);
  await writeAtomically(pinnedBacklogFile(project, epoch, digest(content)), content);
  return digest(content);
}

export async function loadPinnedBacklog(
  project: Project,
  epoch: string,
  id: string,
): Promise<BacklogReading> {
  const reading = await readJson<BacklogReading>(pinnedBacklogFile(project, epoch, id));
  if (reading) return reading;
  throw new Refusal({
    cause: 'This run has no such pinned backlog.',
    remedy: 'Send `refresh` with no payload.',
  });
}

/** A run opens and proves its repositories when it starts. */
export function refuseOtherRepositories({ repositories }: Rules, { path: file, stories }: Backlog): void {
  const faults = stories
    .filter(({ repository, status }) => status.state === 'open' && !(repository in repositories))
    .map(({ id, repository, lines: [line] }) => ({
      file,
      line,
      cause: `${id} names the repository ${repository}, which the live run has not opened.`,
      remedy: '`tidemill run --restart` starts a run that does.',
    }));
  if (faults.length > 0) throw new Refusal(...faults);
}
