import { appendStory, type AppendRequest, findBacklogs, loadChosenBacklog } from '../backlog/index.ts';
import type { Backlog } from '../domain/story.ts';
import { readSettings } from '../settings/index.ts';
import { readsBacklog } from '../settings/rules/reread-backlog.ts';
import type { Refreshed } from './refresh.ts';
import { findProject } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';
import { refuseInsideJob } from './runs/inside-job.ts';
import { refreshSignal, rulesOfLiveRun, sendAmendment } from './runs/send-amendment.ts';

export type NewStory = Pick<AppendRequest, 'title' | 'body' | 'criteria' | 'after'>;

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
  const backlog = taker ? rules?.backlog : await usualBacklog(project.root, dir);
  const takenIds = run?.view.stories.map(({ id }) => id);
  const { id } = await appendStory({ ...story, root: project.root, backlog, takenIds });
  const file = backlog?.path ?? 'BACKLOG.md';
  if (!taker) return { id, file, result: { kind: 'no-run' } };
  return { id, file, result: await sendAmendment(taker, await refreshSignal(taker, { stories: [id] })) };
}

async function usualBacklog(root: string, dir: string): Promise<Backlog | undefined> {
  const { basics } = await readSettings(root);
  const found = await findBacklogs(root);
  const isOwnFile =
    (basics.backlog ?? 'BACKLOG.md') === 'BACKLOG.md' && found.every((file) => file === 'BACKLOG.md');
  // It need not exist yet, or have a story.
  return isOwnFile && !basics.format && !basics.order ? undefined : loadChosenBacklog(root, { dir }, basics);
}
