import { randomUUID } from 'node:crypto';
import { shortHash } from '../domain/text.ts';
import { type RunStart, type StartListener, startRun } from './run.ts';
import { backlogOfLastRun } from './runs/past-runs.ts';
import { newSignal, payloadOf } from './runs/send-signal.ts';

/** The live run takes the revision, or else it is a run of its own. */
export async function reviseStory(
  dir: string,
  { story, text = '' }: { story: string; text?: string },
  listener: StartListener,
): Promise<RunStart> {
  // Held to the same limits either way.
  payloadOf(newSignal('revise', { story, text }));
  const revision = { id: shortHash(randomUUID()), text: text.trim() };
  return startRun(
    { dir, ...(await backlogOfLastRun(dir)), task: { kind: 'revise', story, revision } },
    listener,
  );
}
