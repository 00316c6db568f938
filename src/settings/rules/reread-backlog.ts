// Reading a live run's backlog again.
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import { type Backlog, HOME_REPOSITORY, isTracked } from '../../domain/story.ts';
import { digest, readJson, writeAtomically } from '../../system/files.ts';
import { pinnedBacklogFile, type Project } from '../../system/home-layout.ts';
import { backlogFiles } from './backlog.ts';
import { sourceOfRun } from './backlog-source.ts';
import { hashSources } from './stored-rules.ts';

export type BacklogReading = Pick<Rules, 'backlog' | 'sources'>;

/** Throws `ServiceUnavailable` if a tracker is down. */
export async function rereadBacklog(project: Project, rules: Rules): Promise<BacklogReading> {
  if (!readsBacklog(rules)) {
    const cause = `The live run is a ${rules.task.kind}, which takes no stories from a backlog.`;
    throw new Refusal({ cause, remedy: 'The next `tidemill run` takes them.' });
  }
  const { root } = rules.repositories[HOME_REPOSITORY] ?? project;
  const backlog = await sourceOfRun(project, rules).read();
  return {
    backlog,
    sources: await hashBacklogFiles(root, backlog),
  };
}

export function hashBacklogFiles(root: string, backlog: Backlog): Promise<Rules['sources']> {
  return hashSources(backlogFiles(backlog).map((file) => path.resolve(root, file)));
}

export function readsBacklog({ task, backlog }: Rules): boolean {
  return (
    task.kind === 'backlog' || (task.kind === 'revise' && (backlog.stories.length > 0 || isTracked(backlog)))
  );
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
