import { guideStory, pauseRun, resumeRun, skipStory, stopRun, type StoryAdvice } from '../../client/steer.ts';
import { print } from '../output.ts';
import { resumeText, signalText, skipText } from '../../client/report/signal-results.ts';

export type SteerOptions = StoryAdvice & { dir: string };

export async function guideCommand({ dir, story, text, now }: SteerOptions): Promise<void> {
  const effect = now
    ? `${story} is interrupted, and goes on with your advice.`
    : `The next agent call of ${story} gets your advice.`;
  print(signalText(await guideStory(dir, { story, text, now }), effect));
}

export async function skipCommand({ dir, story, text }: SteerOptions): Promise<void> {
  print(skipText(story, await skipStory(dir, { story, text })));
}

export async function pauseCommand({ dir }: { dir: string }): Promise<void> {
  const effect = 'Paused: running steps end, and no new one starts. `tidemill resume` goes on.';
  print(signalText(await pauseRun(dir), effect));
}

export async function resumeCommand({ dir }: { dir: string }): Promise<void> {
  print(resumeText(await resumeRun(dir)));
}

export async function stopCommand({ dir, now = false }: { dir: string; now?: boolean }): Promise<void> {
  const how = now
    ? 'now, and its work is saved'
    : 'once its running steps end (`tidemill stop --now` ends them)';
  const wasLive = await stopRun(dir, { now });
  print(wasLive ? `The run stops ${how}. \`tidemill run\` goes on from there.` : 'No run is live.');
}
