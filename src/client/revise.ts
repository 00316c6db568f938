import { randomUUID } from 'node:crypto';
import { nothingToRevise } from '../domain/refusal.ts';
import { shortHash } from '../domain/text.ts';
import { readBranchEnds } from './landed/branch-ends.ts';
import { readLandedWork } from './landed/standing-stories.ts';
import { type RunStart, type StartListener, startRun } from './run.ts';
import { findProject } from './runs/find-project.ts';
import { findRun } from './runs/find-run.ts';
import { refuseInsideJob } from './runs/inside-job.ts';
import { backlogOfLastRun } from './runs/past-runs.ts';
import { rulesOfRun } from './runs/read-status.ts';
import { newSignal, payloadOf } from './runs/send-signal.ts';

/** The live run takes the revision, or else it is a run of its own. */
export async function reviseStory(
  dir: string,
  { story, text = '' }: { story: string; text?: string },
  listener: StartListener,
): Promise<RunStart> {
  refuseInsideJob('revise');
  // Held to the same limits either way.
  payloadOf(newSignal('revise', { story, text }));
  await refuseIfUnknown(dir, story);
  const revision = { id: shortHash(randomUUID()), text: text.trim() };
  return startRun(
    { dir, ...(await backlogOfLastRun(dir)), task: { kind: 'revise', story, revision } },
    listener,
  );
}

/** A slip must not start a run, which would take the last one's place in `status`. */
async function refuseIfUnknown(dir: string, story: string): Promise<void> {
  const project = await findProject(dir);
  const last = await findRun(project);
  if (!last || last.live) return;
  const ends = await readBranchEnds(project, await rulesOfRun(project, last.view));
  const { standing } = await readLandedWork(project, ends, last.view);
  if (!standing.some(({ id }) => id === story)) throw nothingToRevise(story, project.branch);
}
