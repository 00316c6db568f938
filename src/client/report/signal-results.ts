import type { Settled } from '../asks.ts';
import type { Refreshed } from '../refresh.ts';
import type { SignalResult } from '../signals/send-signal.ts';
import type { Settlement } from '../../domain/run-view.ts';
import { oneLine } from '../../domain/text.ts';
import type { skipStory, StoryAdvice } from '../steer.ts';
import { shellWord } from './format-values.ts';

const DONE: Record<Settlement, string> = { answer: 'Answered', approve: 'Approved', reject: 'Rejected' };

export function settlementText({ ask, result, meant }: Settled, verb: Settlement): string {
  const about = ask.story === undefined ? '' : `, about ${oneLine(ask.story)}`;
  const told = meant ? ` The agent is told: ${oneLine(meant, 400)}` : '';
  return signalText(result, `${DONE[verb]} ${ask.id}${about}.${told}`);
}

export function skipText(
  story: string,
  { result, blocked, isRevision }: Awaited<ReturnType<typeof skipStory>>,
): string {
  if (isRevision) return signalText(result, `The revision is dropped, and ${story} stays as it landed.`);
  const consequence = blocked.length > 0 ? `That blocks ${blocked.join(', ')}.` : 'No other story needs it.';
  const effect = `${story} is skipped, in later runs too, until \`tidemill retry ${shellWord(story)}\`.`;
  return signalText(result, `${effect} ${consequence}`);
}

/** `effect` is what the run has done, if it has taken the amendment. */
export function amendmentText({ kind }: Refreshed['result'], effect: string): string {
  switch (kind) {
    case 'taken':
      return effect;
    case 'stored':
      return 'The run has not got to it yet, and takes it when it does. `tidemill run` makes sure of a worker.';
    case 'too-late':
    case 'no-run':
      return 'No run of this backlog is live, so the next `tidemill run` takes it as it is then.';
  }
}

/** `effect` is what the signal does once the run has taken it. */
export function signalText(result: SignalResult, effect: string): string {
  switch (result.kind) {
    case 'taken':
      return effect;
    case 'stored':
      return `${effect}\nThis is stored, and takes effect once the run gets to it. If no worker is running, \`tidemill run\` starts one.`;
    case 'ignored':
      return result.why;
  }
}

export function addedText({
  id,
  file,
  result,
}: { id: string; file: string } & Pick<Refreshed, 'result'>): string {
  return `Added ${id} to ${file}. ${amendmentText(result, 'The live run has taken it.')}`;
}

export function guideText({ story, now }: StoryAdvice, result: SignalResult): string {
  const effect = now
    ? `${story} is interrupted, and goes on with your advice.`
    : `The next agent call of ${story} gets your advice.`;
  return signalText(result, effect);
}

export function retryText(story: string, result: SignalResult = { kind: 'taken' }): string {
  return signalText(result, `${story} has fresh attempts.`);
}

export function stopText(wasLive: boolean, now: boolean): string {
  const how = now
    ? 'now, and its work is saved'
    : 'once its running steps end (`tidemill stop --now` ends them)';
  return wasLive ? `The run stops ${how}. \`tidemill run\` goes on from there.` : 'No run is live.';
}

export function pauseText(result: SignalResult): string {
  return signalText(result, 'Paused: running steps end, and no new one starts. `tidemill resume` goes on.');
}

export function resumeText(result: SignalResult): string {
  return signalText(result, 'The run goes on.');
}
