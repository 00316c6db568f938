// Each action of the page is one call of the client API, and the words for its result.
import { acceptStories } from '../client/accept.ts';
import { addStory } from '../client/add.ts';
import { settleOpenAsk } from '../client/asks.ts';
import { acceptEventText, acceptResultText } from '../client/report/accept.ts';
import {
  addedText,
  amendmentText,
  guideText,
  pauseText,
  resumeText,
  retryText,
  settlementText,
  skipText,
  stopText,
} from '../client/report/signal-results.ts';
import { revisionText } from '../client/review/comments.ts';
import { reviseStory } from '../client/revise.ts';
import { startRun } from '../client/run.ts';
import {
  guideStory,
  pauseRun,
  restartServices,
  resumeRun,
  retryStory,
  skipStory,
  stopRun,
} from '../client/steer.ts';
import { Refusal } from '../domain/refusal.ts';
import type { ActionResult, PageAction } from './action-schema.ts';

/** `signal` gives up the checks of an `accept`. */
export async function carryOut(dir: string, action: PageAction, signal: AbortSignal): Promise<ActionResult> {
  if (action.verb === 'accept') return accept(dir, action, signal);
  const said: string[] = [];
  const done = await steer(dir, action, { say: (text) => said.push(text) });
  return { lines: [done, ...said], links: [] };
}

async function steer(
  dir: string,
  action: Exclude<PageAction, { verb: 'accept' }>,
  listener: { say: (text: string) => void },
): Promise<string> {
  switch (action.verb) {
    case 'answer':
    case 'approve':
    case 'reject':
      return settlementText(await settleOpenAsk(dir, action), action.verb);
    case 'add':
      return addedText(await addStory(dir, action));
    case 'revise': {
      const { story, text = '', comments } = action;
      const start = await reviseStory(dir, { story, text: revisionText(text, comments) }, listener);
      const effect = `${story} is being revised.`;
      return start.kind === 'joined' && start.amended ? amendmentText(start.amended, effect) : effect;
    }
    case 'revert':
      await startRun({ dir, task: { kind: 'revert', story: action.story, text: action.text } }, listener);
      return `${action.story} is being reverted.`;
    case 'guide': {
      const { story, text, now } = action;
      return guideText(action, await guideStory(dir, { story, text, now }));
    }
    case 'retry': {
      const result = await retryStory(dir, action, listener);
      return retryText(action.story, 'run' in result ? undefined : result);
    }
    case 'skip': {
      const { story, text } = action;
      return skipText(story, await skipStory(dir, { story, text }));
    }
    case 'pause':
      return pauseText(await pauseRun(dir));
    case 'resume':
      return resumeText(await resumeRun(dir));
    case 'stop':
      return stopText(await stopRun(dir, action), action.now);
    case 'restart-services':
      return (await restartServices(dir)) ? 'The run goes on where it was.' : 'No run is live.';
  }
}

async function accept(
  dir: string,
  request: Extract<PageAction, { verb: 'accept' }>,
  signal: AbortSignal,
): Promise<ActionResult> {
  const done: ActionResult = { lines: [], links: [] };
  const result = await acceptStories(dir, request, {
    on: (event) => {
      if (event.kind === 'pull-request') done.links.push(event.url);
      else if (event.kind !== 'checking') done.lines.push(acceptEventText(event));
    },
    interruptible: (work) => work(signal),
  });
  if (result.kind === 'done') return done;
  throw new Refusal({ cause: acceptResultText(result) });
}
