import { setTimeout as sleep } from 'node:timers/promises';
import type { StoryState } from '../domain/run-view.ts';
import { hasEnded } from '../scheduler/stories.ts';
import { logReader, type StepEntry } from './logs/agent-output.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { describeRun, type Run } from './runs/find-run.ts';
import { readLoggedSteps } from './logs/logged-commands.ts';
import { findStory } from './runs/past-runs.ts';
import { storyIn } from './runs/stories.ts';

export type LogEntry =
  | StepEntry
  /** The logs are of an earlier run than the latest. */
  | { kind: 'earlier-run'; story: string; startedAt: number }
  | { kind: 'no-steps'; story: string; state: StoryState };

const POLL_MS = 250;

/** Yields what a story's steps did. With `follow`, it goes on to yield what is new, until the story ends. */
export async function* readLogs(
  where: Where,
  story: string,
  follow: boolean,
  runs?: Run[],
): AsyncGenerator<LogEntry[]> {
  const project = await findProject(where);
  const history = await findStory(project, story, runs);
  // A story that waits for its turn in the live run is followed there, whatever it did before.
  let run = follow && mayGoOn(history.latest, story) ? history.latest : history.run;
  const { epoch, startedAt } = run.view;
  if (run !== history.latest) yield [{ kind: 'earlier-run', story, startedAt }];

  const read = logReader();
  for (;;) {
    const last = !follow || !mayGoOn(run, story) || run.view.epoch !== epoch;
    const steps = await readLoggedSteps(project, epoch, story);
    yield await read(steps, last);
    if (last && steps.length === 0)
      yield [{ kind: 'no-steps', story, state: storyIn(history.run.view, story).state }];
    if (last || !run.live) return;
    await sleep(POLL_MS);
    // Agents go on while the server is down, and so does their output.
    run = (await describeRun(run.link).catch(() => undefined)) ?? run;
  }
}

function mayGoOn({ live, view }: Run, story: string): boolean {
  return live && view.stories.some(({ id, state }) => id === story && !hasEnded({ state }));
}
