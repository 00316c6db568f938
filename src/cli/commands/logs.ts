import { setTimeout as sleep } from 'node:timers/promises';
import type { StoryState } from '../../domain/view.ts';
import { formatTime } from '../../report/format.ts';
import { findProject } from '../../rules/project.ts';
import { describeRun, type Run } from '../../runs/find.ts';
import { findStory } from '../../runs/history.ts';
import { readStorySteps } from '../../runs/steps.ts';
import { storyIn } from '../../runs/stories.ts';
import { print, tell } from '../output.ts';
import { logReader } from '../views/log.ts';

export interface LogsOptions {
  dir: string;
  story: string;
  follow?: boolean;
}

const POLL_MS = 250;
const ENDS: StoryState[] = ['landed', 'parked', 'blocked', 'skipped', 'excluded', 'reverted'];

export async function logs({ dir, story, follow = false }: LogsOptions): Promise<number> {
  const project = await findProject(dir);
  const history = await findStory(project, story);
  // A story that waits for its turn in the live run is followed there, whatever it did before.
  let run = follow && mayGoOn(history.latest, story) ? history.latest : history.run;
  const { epoch, startedAt } = run.view;
  if (run !== history.latest)
    tell(`This is from the run of ${formatTime(startedAt)}, the last that worked on ${story}.`);
  const read = logReader();
  for (;;) {
    const last = !follow || !mayGoOn(run, story) || run.view.epoch !== epoch || !process.stdout.writable;
    const steps = await readStorySteps(project, epoch, story);
    (await read(steps, last)).forEach((line) => print(line));
    if (last && steps.length === 0)
      tell(`No agent has worked on ${story}: it is ${storyIn(history.run.view, story).state}.`);
    if (last || !run.live) return 0;
    await sleep(POLL_MS);
    // Agents go on while the server is down, and so does their output.
    run = (await describeRun(run.link).catch(() => undefined)) ?? run;
  }
}

function mayGoOn({ live, view }: Run, story: string): boolean {
  return live && view.stories.some(({ id, state }) => id === story && !ENDS.includes(state));
}
