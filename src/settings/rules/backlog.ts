import path from 'node:path';
import {
  type Choice,
  findBacklogs,
  findBacklogsNear,
  loadChosenBacklog,
  OWN_FORMAT,
} from '../../backlog/index.ts';
import { noIssues } from '../../backlog/tracker/load-issues.ts';
import type { PinnedRepository, Task } from '../../domain/rules.ts';
import { formWaves, selectedIds } from '../../domain/story-graph.ts';
import { type Backlog, isTracked } from '../../domain/story.ts';
import { ServiceUnavailable } from '../../forges/types.ts';
import { gitList } from '../../repository/git/git.ts';
import type { SettingsReading } from '../index.ts';
import { issueSource } from './backlog-source.ts';
import { configuredTracker } from './trackers.ts';

export interface BacklogChoice extends Choice {
  task: Task;
}

/** A goal and a sweep make their own stories, so their backlog starts empty. */
export async function readBacklog(
  root: string,
  { task, ...choice }: BacklogChoice,
  settings: SettingsReading['basics'],
): Promise<Backlog> {
  if (task.kind === 'goal' || task.kind === 'sweep') return emptyBacklog(task.kind);

  const tracked = choice.file ? undefined : await configuredTracker(root, settings);
  if (tracked)
    return issueSource(root, tracked)
      .read()
      .catch((error: unknown) => {
        // A story that has landed is known without its issue.
        if (error instanceof ServiceUnavailable && 'story' in task) return noIssues(tracked);
        throw error;
      });

  // A story that a goal made can be reverted or revised in a repository that has no backlog.
  if ('story' in task && !choice.file && !settings.backlog && (await findBacklogs(root)).length === 0)
    return emptyBacklog('goal');
  return loadChosenBacklog(root, { ...choice, mayBeEmpty: task.kind === 'backlog' && task.watch }, settings);
}

/** In one package of a monorepo, the settings may name another package's backlog. */
export async function passedOverWarnings(
  root: string,
  { dir, file, task }: BacklogChoice,
  taken: Backlog,
): Promise<string[]> {
  const near = task.kind === 'backlog' && !file && !isTracked(taken) ? await findBacklogsNear(root, dir) : [];
  if (near.length === 0 || near.includes(taken.path)) return [];
  return [
    `tidemill.yaml names ${taken.path}, so ${near.join(', ')} is not run. To run another backlog, name it on the command line, and make sure that \`checks\` cover it.`,
  ];
}

/** The ids of the stories that the task is about. */
export function storiesOfTask(task: Task, { stories }: Backlog, waveSize: number): Set<string> {
  if (task.kind === 'backlog') return selectedIds(stories, formWaves(stories, waveSize), task.selection);
  return new Set('story' in task ? [task.story] : []);
}

export function backlogFiles(backlog: Backlog): string[] {
  const { path: file, stories, statusFiles, documents } = backlog;
  return stories.length > 0 && !isTracked(backlog) ? [file, ...statusFiles, ...Object.keys(documents)] : [];
}

/** Whether commits on this base can carry the backlog's ticks. The user's uncommitted edits are no obstacle. */
export async function canTick(
  { root, baseCommit }: Pick<PinnedRepository, 'root' | 'baseCommit'>,
  { statusFiles }: Backlog,
): Promise<boolean> {
  if (statusFiles.length === 0 || !statusFiles.every(isInRepository)) return false;
  const env = { GIT_LITERAL_PATHSPECS: '1' };
  const entries = await gitList(['ls-tree', '-z', baseCommit, '--', ...statusFiles], { cwd: root, env });
  const areFiles = entries.length > 0 && entries.every((entry) => entry.startsWith('100'));
  return areFiles && !(await isAnyFiltered(root, statusFiles));
}

export function isInRepository(statusFile: string): boolean {
  return !path.isAbsolute(statusFile) && !statusFile.startsWith('../');
}

/** A tick edits what is committed, which a filter such as git-crypt has made into something else. */
async function isAnyFiltered(root: string, files: string[]): Promise<boolean> {
  const rows = await gitList(['check-attr', 'filter', '--', ...files], { cwd: root });
  return rows.some((row) => !/: (unspecified|unset)$/.test(row));
}

function emptyBacklog(name: string): Backlog {
  return {
    path: name,
    format: OWN_FORMAT,
    order: 'any',
    stories: [],
    documents: {},
    statusFiles: [],
    warnings: [],
  };
}
