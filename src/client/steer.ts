import { Refusal } from '../domain/refusal.ts';
import type { RunView } from '../domain/run-view.ts';
import type { SignalName } from '../domain/user-signals.ts';
import { takeovers } from '../repository/story-files.ts';
import { ensureWorker } from '../temporal/worker-process.ts';
import { refuseInsideJob } from './inside-job.ts';
import { shellWord } from './report/format-values.ts';
import { type RunStart, type StartListener, startRun } from './run.ts';
import { claimBranch, wasTakenOver } from './runs/claim-branch.ts';
import { onWorkflow } from './runs/connection.ts';
import { lastTaskFailure } from './runs/describe-workflow.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { findRun, type LiveRun } from './runs/find-run.ts';
import { isForeign } from './runs/has-worker.ts';
import { readStatus } from './runs/read-status.ts';
import { awaitResponse, newSignal, sendSignal, type SignalResult, signalRun } from './signals/send-signal.ts';
import { storiesBlockedBy, storyIn } from './runs/stories.ts';
import { landedAlready, taskThatRuns } from './runs/unlanded-story.ts';

export interface StoryAdvice {
  story: string;
  text?: string;
  /** For `guide`: whether to interrupt the current call. */
  now?: boolean;
}

export async function guideStory(where: Where, advice: StoryAdvice): Promise<SignalResult> {
  return signalStory(await liveRunFor('guide', where, advice.story), 'guide', advice);
}

/** `blocked` are the stories that cannot run without it. */
export async function skipStory(
  where: Where,
  advice: StoryAdvice,
): Promise<{ result: SignalResult; blocked: string[]; isRevision: boolean }> {
  const run = await liveRunFor('skip', where, advice.story);
  return {
    result: await signalStory(run, 'skip', advice),
    blocked: storiesBlockedBy(run.view, advice.story),
    isRevision: run.view.stories.some(({ id, revising }) => id === advice.story && revising),
  };
}

/** With no run live, it starts one that takes the story up. */
export async function retryStory(
  dir: string,
  { story, text }: StoryAdvice,
  listener: StartListener,
): Promise<SignalResult | RunStart> {
  refuseInsideJob('retry');
  const project = await findProject(dir);
  if (await takeovers.read(project, story)) {
    const remedy = `\`tidemill handback ${shellWord(story)}\` gives it back, and an agent goes on with what is unfinished.`;
    throw new Refusal({ cause: `${story} is taken over.`, remedy });
  }
  const last = await findRun(project);
  if (last?.live) return signalStory(last, 'retry', { story, text });

  if (last) refuseIfLanded(last.view, story);
  const task = taskThatRuns(story, last && (await readStatus(project, last)));
  listener.say(
    task.kind === 'backlog'
      ? `No run is live, so this is \`tidemill run${task.selection.stories.map((id) => ` --story ${shellWord(id)}`).join('')}\`.`
      : `No run is live, so this goes on with the ${task.kind} that made ${story}.`,
  );
  return startRun({ dir, task, guidance: text ? { story, text } : undefined }, listener);
}

export async function pauseRun(where: Where): Promise<SignalResult> {
  return signalRun(await liveRunFor('pause', where), newSignal('pause'));
}

export async function resumeRun(where: Where): Promise<SignalResult> {
  return signalRun(await liveRunFor('resume', where), newSignal('resume'));
}

/** Starts the server and the worker of a live run, where they are gone. Says whether a run is live. */
export async function restartServices(where: Where): Promise<boolean> {
  const run = await findRun(await findProject(where));
  if (!run?.live) return false;
  if ((await isForeign(run)) || (await wasTakenOver(run.link.project)))
    throw new Refusal({
      cause: 'Another Tidemill home has worked on this branch.',
      remedy: '`tidemill run` starts anew from the saved work.',
    });
  await ensureWorker((await claimBranch(run.link)).project, run.link.server);
  return true;
}

/** Says whether there was a live run to stop. */
export async function stopRun(where: Where, { now }: { now: boolean }): Promise<boolean> {
  refuseInsideJob('stop');
  const run = await findRun(await findProject(where));
  const signal = newSignal('stop', { now });
  // The signal goes first, so that a worker started for it starts nothing else.
  if (!run?.live || !(await sendSignal(run.link, signal))) return false;
  if (!(await isForeign(run))) await ensureWorker(run.link.project, run.link.server);
  // Otherwise a run that is started next could join this one, and stop with it.
  const { kind } = await awaitResponse(run, signal);
  // Each signal starts the count of a task's attempts again, so only the history can tell.
  if (kind === 'stored' && (await lastTaskFailure(run.link)) !== undefined) await terminateFailing(run, now);
  return true;
}

/** Such a run reads no signal. Once it is terminated, the worker ends its jobs and saves their work. */
async function terminateFailing({ link }: LiveRun, now: boolean): Promise<void> {
  const cause = "The run's workflow keeps failing, so it cannot wait for its steps to end.";
  if (!now) throw new Refusal({ cause, remedy: '`tidemill stop --now` ends it, and saves its work.' });
  await onWorkflow(link, (handle) => handle.terminate('Stopped on request'));
}

async function liveRunFor(verb: SignalName, where: Where, story?: string): Promise<LiveRun> {
  refuseInsideJob(verb);
  const run = await findRun(await findProject(where));
  if (run?.live) return run;
  const remedy =
    story === undefined
      ? '`tidemill run` starts one.'
      : `\`tidemill retry ${shellWord(story)} "TEXT"\` runs that story with your advice; \`tidemill run --story ID\` runs only the ones you name.`;
  throw new Refusal({ cause: `No run is live, so there is nothing to ${verb}.`, remedy });
}

async function signalStory(run: LiveRun, verb: SignalName, advice: StoryAdvice): Promise<SignalResult> {
  if (!(await isAwaited(run, advice.story))) storyIn(run.view, advice.story);
  refuseIfLanded(run.view, advice.story);
  const result = await signalRun(run, newSignal(verb, advice));
  if (result.kind === 'ignored') throw new Refusal({ cause: result.why });
  return result;
}

/** A run that is opening lists no stories yet, but keeps its signals until it does. */
async function isAwaited(run: LiveRun, story: string): Promise<boolean> {
  return run.view.phase === 'opening' && (await readStatus(run.link.project, run)).stories.has(story);
}

function refuseIfLanded({ stories }: RunView, story: string): void {
  if (stories.some(({ id, state }) => id === story && state === 'landed')) throw landedAlready(story);
}
