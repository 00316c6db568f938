// What a command that would start a run does to the one that is live.
import path from 'node:path';
import type { RunMode } from '../../domain/amendments.ts';
import { Refusal } from '../../domain/refusal.ts';
import { backlogTaskOf, type BacklogTask, isNarrowed, type Rules, type Task } from '../../domain/rules.ts';
import type { StoryState } from '../../domain/run-view.ts';
import type { PinOptions } from '../../settings/rules/pin.ts';
import { readsBacklog } from '../../settings/rules/reread-backlog.ts';
import { ensureWorker } from '../../temporal/worker-process.ts';
import { refuseInsideJob } from '../inside-job.ts';
import { refuseFreshStoryBudgets } from './assistant-limits.ts';
import { describeRun, type LiveRun } from './find-run.ts';
import {
  type AmendmentResult,
  refreshSignal,
  rulesOfLiveRun,
  sendAmendment,
} from '../signals/send-amendment.ts';
import { newSignal, type UserSignal } from '../signals/send-signal.ts';

const LEFT_OUT: StoryState[] = ['excluded', 'parked', 'skipped', 'blocked'];
const WAIT_OR_STOP =
  'Wait for it to end (`tidemill status --watch` follows it), or end it with `tidemill stop`.';

/** Has the live run take on the task, as far as that is more than it does anyway. Gives nothing if it is not. */
export async function passTaskOn(run: LiveRun, request: PinOptions): Promise<AmendmentResult | undefined> {
  const { project, server } = run.link;
  const { task } = request;
  if (task.kind === 'sweep' || task.kind === 'revert') {
    throw new Refusal({
      cause: `A run is live on ${project.branch}, and \`${task.kind}\` is a run of its own.`,
      remedy: 'Wait for it to end (`tidemill run` follows it), or end it with `tidemill stop`.',
    });
  }
  const signal = await signalFor(run, task, request);
  if (!signal) return undefined;
  await ensureWorker(project, server);
  // The command must not say that all is well before the run has had its say.
  const result = await sendAmendment(run, signal, Infinity);
  if (result.kind === 'taken') await refuseIfBlocked(run, signal.stories);
  return result;
}

async function signalFor(run: LiveRun, task: Task, request: PinOptions): Promise<UserSignal | undefined> {
  if (task.kind === 'revise') return newSignal('revise', { story: task.story, text: task.revision.text });
  const rules = await rulesOfLiveRun(run);
  const live = backlogTaskOf(rules);
  if (live?.plan === 'only' && (task.kind !== 'backlog' || isNarrowed(task.selection)))
    throw new Refusal({ cause: 'The live run is still planning the whole backlog.', remedy: WAIT_OR_STOP });
  if (task.kind !== 'backlog') return undefined;

  const stories = storiesToTake(run, task.selection.stories);
  const mode = modeFor(task, rules);
  if (stories.length === 0 && !mode) return undefined;
  refuseInsideJob('run');
  if (!readsBacklog(rules) || namesAnother(request, rules, run.link.project.root))
    throw new Refusal({ cause: 'The live run is not about this backlog.', remedy: WAIT_OR_STOP });
  await refuseFreshStoryBudgets(run.link.project, { settings: rules.settings, task });
  // A run that is at work plans the stories that it has.
  const readsAll = mode !== undefined && (mode !== 'plan' || !live);
  return refreshSignal(run, { mode, unpark: true, stories: readsAll ? undefined : stories });
}

/** Those that the run will not get to as things stand. */
function storiesToTake({ view }: LiveRun, ids: string[]): string[] {
  const isTaken = (id: string): boolean =>
    view.stories.some((story) => story.id === id && !LEFT_OUT.includes(story.state));
  return ids.filter((id) => !isTaken(id));
}

async function refuseIfBlocked({ link }: LiveRun, ids: string[] = []): Promise<void> {
  const stories = ids.length > 0 ? (await describeRun(link))?.view.stories : [];
  const blocked = stories?.find(({ id, state }) => ids.includes(id) && state === 'blocked');
  if (!blocked) return;
  throw new Refusal({
    cause: `The live run cannot start ${blocked.id}. ${blocked.reason ?? ''}.`,
    remedy: 'It starts once that is put right, for instance by `tidemill retry`.',
  });
}

function modeFor(task: BacklogTask, rules: Rules): RunMode | undefined {
  const live = backlogTaskOf(rules);
  if (task.plan) return live?.plan ? undefined : 'plan';
  if (task.watch) return live?.watch ? undefined : 'watch';
  const doesLess = live ? live.plan === 'only' : readsBacklog(rules);
  return doesLess && !isNarrowed(task.selection) ? 'run' : undefined;
}

function namesAnother({ dir, file }: PinOptions, { backlog }: Rules, root: string): boolean {
  return file !== undefined && path.resolve(dir, file) !== path.resolve(root, backlog.path);
}
