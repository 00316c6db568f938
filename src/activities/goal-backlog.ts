import path from 'node:path';
import { renderBacklog } from '../backlog/index.ts';
import type { Task } from '../domain/rules.ts';
import type { FiledStory } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { backlogOfGoal } from '../repository/records/generated-backlogs.ts';
import { pendingStories } from '../repository/records/pending-stories.ts';
import { writeAtomically } from '../system/files.ts';
import { LandedStories } from './landed-stories.ts';
import type { RunFiles } from './run-files.ts';

/** Writes the goal's stories as a backlog that `tidemill run FILE` takes, and gives its path. */
export async function keepGoalBacklog(run: RunFiles): Promise<string> {
  const goal = goalOf(run);
  const stories = await storiesOfGoal(run);
  const ids = new Set(stories.map(({ id }) => id));
  const text = renderBacklog(
    oneLine(goal.goal),
    stories.map((story) => ({ ...story, dependsOn: story.dependsOn.filter((id) => ids.has(id)) })),
  );
  // Outside the run's folder, so that it has one path over all of the goal's runs and `clean` leaves it.
  const file = path.join(run.project.folder, backlogOfGoal(goal));
  await writeAtomically(file, text);
  await (await run.records()).update(backlogOfGoal(goal), "Keep a goal's backlog", () => text);
  return file;
}

/** In the order in which they were planned. Those that have landed are done. */
export async function storiesOfGoal(run: RunFiles): Promise<FiledStory[]> {
  const { task } = run.rules;
  if (task.kind !== 'goal') return [];
  const [pending, history] = await Promise.all([
    pendingStories(await run.records(), run.project.branch),
    LandedStories.read(run),
  ]);
  return pending
    .filter(({ backlog }) => backlog === backlogOfGoal(task))
    .map((story) => history.withStatus(story));
}

export function goalOf({ rules: { task } }: RunFiles): Extract<Task, { kind: 'goal' }> {
  if (task.kind !== 'goal') throw new Error('This run has no goal');
  return task;
}
