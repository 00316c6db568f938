import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { describeEnding, succeeded } from '../jobs/endings.ts';
import { endJobs } from '../jobs/index.ts';
import { differencesIn, differencesInAll, resetFiles } from './checkout.ts';
import { runToTheEnd } from './commands.ts';
import type { Context } from './context.ts';
import { excerptOfJob } from './excerpt.ts';
import { isFolder, remove, statusOf } from './files.ts';
import { itemise, notAmong, openAround } from './leftovers.ts';
import { hasChildren, thisBoot } from './liveness.ts';
import type { Place } from './place.ts';
import { inputsOf } from './setup-inputs.ts';
import { saveState, setupFolder, type Plan, type State } from './state.ts';
import { SetupFailure, type JobScope } from './worktree.ts';

/** One prepare of one worktree. */
export interface Preparation {
  context: Context;
  place: Place;
  state: State;
  scope: JobScope;
  base: string;
  /** The same for a call that is repeated after a crash. */
  request: string;
}

/** Runs the commands that have not succeeded here with these inputs, and records what they made. */
export async function runSetup(preparation: Preparation, plan: Plan): Promise<void> {
  const { context, place, state, scope, base, request } = preparation;
  for (const [position, { run }] of context.settings.setup.entries()) {
    const fingerprint = plan.fingerprints[position] ?? '';
    const previous = state.steps[position];
    if (previous?.fingerprint === fingerprint) continue;
    if (previous) {
      if (previous.serving) await endJobs(previous.folder);
      await remove(previous.folder);
    }

    const id = state.pending?.id ?? randomUUID();
    state.pending = { request, id, plan, folder: path.join(setupFolder(place), id, String(position + 1)) };
    await saveState(place, state);
    const { folder } = state.pending;
    const { ending, job } = await runToTheEnd(
      context,
      place,
      { run, base, folder, keepsChildren: true },
      scope,
    );
    if (!succeeded(ending)) {
      const output = await excerptOfJob(job, place.path);
      throw new SetupFailure(run, `${output}\n${describeEnding(ending)}`.trim());
    }
    state.steps[position] = { fingerprint, folder, serving: (await hasChildren(job)) ? job : undefined };
  }

  const { modified, untracked } = await differencesInAll(state.checkouts);
  if (modified.length > 0) for (const checkout of state.checkouts) await resetFiles(checkout);
  // A service goes on writing in its folders, and would not survive losing the new files.
  const hasServices = state.teardown !== undefined || state.steps.some(({ serving }) => serving);
  const made = await openAround(place.path, untracked, plan.copied);
  state.made = hasServices ? made : await itemise(place.path, made);
  state.pending = undefined;
}

/** Whether what set-up made is still there, and what it started still runs. */
export async function isIntact(
  place: Place,
  { made, steps, teardown }: State,
  copied: string[] = [],
): Promise<boolean> {
  if (teardown && teardown.boot !== thisBoot()) return false;
  for (const { serving } of steps) if (serving && !(await hasChildren(serving))) return false;
  const replaceable = new Set(copied);
  return made.every((file) => replaceable.has(file) || statusOf(path.join(place.path, file)));
}

/** An agent that edits a manifest has probably installed from it too, so that command's record is void. */
export async function voidEditedSteps({ settings }: Context, place: Place, state: State): Promise<void> {
  const [checkout] = state.checkouts;
  if (place.pool !== 'agent' || state.steps.length === 0 || !checkout || !isFolder(checkout.path)) return;
  const differences = await differencesIn(checkout, ['--exclude-standard']).catch(() => undefined);
  const isWork = notAmong(state.made);
  const edited = differences && [...differences.modified, ...differences.untracked.filter(isWork)];
  for (const [position, step] of state.steps.entries()) {
    const command = settings.setup[position];
    if (!edited || (command && edited.some(inputsOf(command)))) step.fingerprint = '';
  }
}
