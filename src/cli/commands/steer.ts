import { Refusal } from '../../domain/refusal.ts';
import type { Task } from '../../domain/rules.ts';
import type { RunView } from '../../domain/view.ts';
import { shellWord } from '../../report/format.ts';
import { findProject } from '../../rules/project.ts';
import { findRun, type LiveRun } from '../../runs/find.ts';
import { deliver } from '../../runs/signal.ts';
import { readStatus, type Status } from '../../runs/status.ts';
import { dependantsOf, storyIn } from '../../runs/stories.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { print, tell } from '../output.ts';
import { deliveryText } from '../views/deliveries.ts';

export interface SteerOptions {
  dir: string;
  story: string;
  text?: string;
  now?: boolean;
}

type Verb = 'guide' | 'retry' | 'skip';

export async function guide(options: SteerOptions): Promise<number> {
  const { story, now } = options;
  const effect = now
    ? `${story} is interrupted, and goes on with your advice.`
    : `The next agent call of ${story} gets your advice.`;
  return steer(await liveRun('guide', options), 'guide', options, effect);
}

export async function skip(options: SteerOptions): Promise<number> {
  const run = await liveRun('skip', options);
  const blocked = dependantsOf(run.view, options.story);
  const consequence = blocked.length > 0 ? `That blocks ${blocked.join(', ')}.` : 'No other story needs it.';
  return steer(run, 'skip', options, `${options.story} is skipped, until you retry it. ${consequence}`);
}

export async function retry(options: SteerOptions): Promise<number> {
  const { dir, story, text } = options;
  refuseInsideJob('retry');
  const project = await findProject(dir);
  const last = await findRun(project);
  if (last?.live) return steer(last, 'retry', options, `${story} has fresh attempts.`);
  if (last) refuseIfLanded(last.view, story);
  const { launch } = await import('../launch.ts');
  const guidance = text ? { story, text } : undefined;
  const maker = last && makerOf(await readStatus(project, last), story);
  if (maker) {
    tell(`No run is live, so this goes on with the ${maker.kind} that made ${story}.`);
    return launch({ dir, task: maker, guidance });
  }
  tell(`No run is live, so this is \`tidemill run --story ${shellWord(story)}\`.`);
  const task: Task = { kind: 'backlog', selection: { stories: [story], waves: [] }, fixBaseline: false };
  return launch({ dir, task, guidance });
}

/** A story of a goal or a sweep is in no backlog, so only that task can take it up. */
function makerOf({ rules, stories }: Status, story: string): Task | undefined {
  const task = rules?.task;
  return stories.has(story) && (task?.kind === 'goal' || task?.kind === 'sweep') ? task : undefined;
}

async function liveRun(verb: Verb, { dir, story }: SteerOptions): Promise<LiveRun> {
  refuseInsideJob(verb);
  const run = await findRun(await findProject(dir));
  if (run?.live) return run;
  const remedy = `\`tidemill retry ${shellWord(story)} "TEXT"\` runs that story with your advice; \`tidemill run --story ID\` runs only the ones you name.`;
  throw new Refusal({ cause: `No run is live, so there is nothing to ${verb}.`, remedy });
}

async function steer(
  run: LiveRun,
  verb: Verb,
  { story, text, now }: SteerOptions,
  effect: string,
): Promise<number> {
  if (!(await isAwaited(run, story))) storyIn(run.view, story);
  refuseIfLanded(run.view, story);
  const delivery = await deliver(run, verb, { story, text, now });
  if (delivery.kind === 'ignored') throw new Refusal({ cause: delivery.why });
  print(deliveryText(delivery, effect));
  return 0;
}

/** A run that is opening lists no stories yet, but keeps its signals until it does. */
async function isAwaited(run: LiveRun, story: string): Promise<boolean> {
  return run.view.phase === 'opening' && (await readStatus(run.link.project, run)).stories.has(story);
}

function refuseIfLanded({ stories }: RunView, story: string): void {
  if (!stories.some(({ id, state }) => id === story && state === 'landed')) return;
  const remedy = `\`tidemill revert ${shellWord(story)}\` takes it out again and reopens it.`;
  throw new Refusal({ cause: `${story} has landed.`, remedy });
}
