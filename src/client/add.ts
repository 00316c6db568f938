import { appendStory, findBacklogs, loadChosenBacklog, type StoryRequest } from '../backlog/index.ts';
import { Refusal } from '../domain/refusal.ts';
import { readSettings } from '../settings/index.ts';
import { type BacklogSource, issueSource, sourceOfRun } from '../settings/rules/backlog-source.ts';
import { readsBacklog } from '../settings/rules/reread-backlog.ts';
import { configuredTracker } from '../settings/rules/trackers.ts';
import { refuseInsideJob } from './inside-job.ts';
import type { Refreshed } from './refresh.ts';
import { findProject } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';
import { refreshSignal, rulesOfLiveRun, sendAmendment } from './signals/send-amendment.ts';

export type NewStory = Pick<StoryRequest, 'title' | 'body' | 'criteria' | 'after'>;

export interface AddedStory extends Pick<Refreshed, 'result'> {
  id: string;
  /** The backlog's path. */
  file: string;
}

/** Writes the story into the backlog. A live run takes that story, and none of the file's other edits. */
export async function addStory(dir: string, story: NewStory): Promise<AddedStory> {
  refuseInsideJob('add');
  const project = await findProject(dir);
  const run = await findRun(project);
  const rules = run?.live ? await rulesOfLiveRun(run) : undefined;
  const taker = run?.live && rules && readsBacklog(rules) ? run : undefined;
  const source = taker && rules ? sourceOfRun(project, rules) : await usualSource(project.root, dir);
  const takenIds = run?.view.stories.map(({ id }) => id);
  const { id } = await source.add({ ...story, takenIds });
  const file = source.path;
  if (!taker) return { id, file, result: { kind: 'no-run' } };
  return { id, file, result: await sendAmendment(taker, await refreshSignal(taker, { stories: [id] })) };
}

async function usualSource(root: string, dir: string): Promise<Omit<BacklogSource, 'read'>> {
  const { basics, faults } = await readSettings(root);
  // Without these the story would go somewhere else than was meant.
  const misleading = faults.filter(({ key }) => key === 'tracker' || (key === 'forge' && basics.tracker));
  if (misleading.length > 0) throw new Refusal(...misleading);
  const tracked = await configuredTracker(root, basics);
  if (tracked) return issueSource(root, tracked);

  const found = await findBacklogs(root);
  const isOwnFile =
    (basics.backlog ?? 'BACKLOG.md') === 'BACKLOG.md' && found.every((file) => file === 'BACKLOG.md');
  // It need not exist yet, or have a story.
  const backlog =
    isOwnFile && !basics.format && !basics.order ? undefined : await loadChosenBacklog(root, { dir }, basics);
  return { path: backlog?.path ?? 'BACKLOG.md', add: (story) => appendStory({ ...story, root, backlog }) };
}
