import { randomUUID } from 'node:crypto';
import { nothingToRevise } from '../domain/refusal.ts';
import { shortHash } from '../domain/text.ts';
import { refuseInsideJob } from './inside-job.ts';
import { landedWorkOf } from './landed/standing-stories.ts';
import { type RunStart, type StartListener, startRun } from './run.ts';
import { findProject } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';
import { backlogOfLastRun } from './runs/past-runs.ts';
import { newSignal, payloadOf } from './signals/send-signal.ts';

/** The live run takes the revision, or else it is a run of its own. */
export async function reviseStory(
  dir: string,
  { story, text = '' }: { story: string; text?: string },
  listener: StartListener,
): Promise<RunStart> {
  refuseInsideJob('revise');
  // Held to the same limits either way.
  payloadOf(newSignal('revise', { story, text }));
  const project = await findProject(dir);
  const last = await findRun(project);
  // A slip must not start a run, which would take the last one's place in `status`.
  if (last && !last.live) {
    const { work } = await landedWorkOf(project, last.view);
    if (!work.standing.some(({ id }) => id === story)) throw nothingToRevise(story, project.branch);
  }
  const revision = { id: shortHash(randomUUID()), text: text.trim() };
  return startRun(
    { dir, ...(await backlogOfLastRun(project, last)), task: { kind: 'revise', story, revision } },
    listener,
  );
}
