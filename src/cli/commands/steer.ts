import { guideStory, pauseRun, resumeRun, skipStory, stopRun, type StoryAdvice } from '../../client/steer.ts';
import { print } from '../output.ts';
import { guideText, pauseText, resumeText, skipText, stopText } from '../../client/report/signal-results.ts';

export type SteerOptions = StoryAdvice & { dir: string };

export async function guideCommand({ dir, story, text, now }: SteerOptions): Promise<void> {
  print(guideText({ story, now }, await guideStory(dir, { story, text, now })));
}

export async function skipCommand({ dir, story, text }: SteerOptions): Promise<void> {
  print(skipText(story, await skipStory(dir, { story, text })));
}

export async function pauseCommand({ dir }: { dir: string }): Promise<void> {
  print(pauseText(await pauseRun(dir)));
}

export async function resumeCommand({ dir }: { dir: string }): Promise<void> {
  print(resumeText(await resumeRun(dir)));
}

export async function stopCommand({ dir, now = false }: { dir: string; now?: boolean }): Promise<void> {
  print(stopText(await stopRun(dir, { now }), now));
}
