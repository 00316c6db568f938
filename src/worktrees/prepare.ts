import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { digest } from '../home/files.ts';
import type { Context } from './context.ts';
import { copyFiles, findOriginals, stampOf } from './copies.ts';
import { remove } from './files.ts';
import { leftoversAmong } from './leftovers.ts';
import { thisBoot } from './liveness.ts';
import { hideFromGit } from './own-git.ts';
import type { Place } from './place.ts';
import { reset } from './reset.ts';
import { fingerprintsOf } from './setup-inputs.ts';
import { isIntact, runSetup, voidEditedSteps, type Preparation } from './setup.ts';
import { readState, saveState, type Plan, type State } from './state.ts';
import { abandonSetup, needsTeardown, tearDown } from './teardown.ts';
import { inTurn } from '../concurrency/turns.ts';
import type { JobScope } from './worktree.ts';

export interface Target {
  commit: string;
  base: string;
  scope: JobScope;
}

/** Makes the worktree a clean checkout of the commit, with `copy` and `setup` done. */
export function prepare(context: Context, place: Place, target: Target): Promise<State> {
  const { commit, base, scope } = target;
  const work = async (): Promise<State> => {
    const state = await readState(place);
    const request = digest(`${requestOf(target)} ${scope.tries}`);
    const preparation = { context, place, state, scope, base, request };
    // The files must not be reset under a set-up job that an earlier call started for this very request.
    const plan = state.pending?.request === request ? state.pending.plan : await clear(preparation, commit);
    if (plan.runsSetup) await runSetup(preparation, plan);
    else state.made = [...new Set([...state.made, ...plan.copied])];

    const stamp = stampOf(place.path, plan.copied);
    const editedBySetup = stamp !== plan.stamp || (state.copies?.editedBySetup ?? false);
    state.copies = { content: plan.content, stamp, editedBySetup };
    for (const checkout of state.checkouts)
      await hideFromGit(checkout, await context.factsOf(checkout.gitDir), state.made);
    state.prepared = { id: randomUUID(), request: requestOf(target) };
    await saveState(place, state);
    return state;
  };
  return inTurn(place.records, work, scope.signal);
}

export function requestOf({ commit, scope }: Target): string {
  return digest(`${scope.folder} ${commit}`);
}

/** Leaves only the commit's files, the copies, and as much of the set-up as still holds. */
async function clear({ context, place, state, scope, base }: Preparation, commit: string): Promise<Plan> {
  const { settings, repository } = context;
  await abandonSetup(place, state);
  await voidEditedSteps(context, place, state);
  state.prepared = undefined;
  await saveState(place, state);

  const { checkouts, tracked, untracked } = await reset(context, place, commit);
  state.checkouts = checkouts;
  const fingerprints = fingerprintsOf(settings, tracked);
  const originals = await findOriginals(repository.root, settings);
  const trackedPaths = new Set(originals.files.length > 0 ? tracked.map((file) => file.path) : []);
  const copied = originals.files.filter((file) => !trackedPaths.has(file));

  const current = fingerprints.filter((each, position) => state.steps[position]?.fingerprint === each);
  const copiesTouched = state.copies?.stamp !== stampOf(place.path, copied);
  const holds =
    !state.pending &&
    (current.length > 0 || fingerprints.length === 0) &&
    state.steps.length === fingerprints.length &&
    state.copies?.content === originals.content &&
    !(copiesTouched && state.copies.editedBySetup) &&
    (await isIntact(place, state, copied));
  if (!holds) {
    if (state.steps.length > 0 || needsTeardown(state)) await tearDown(context, place, state, scope);
    Object.assign(state, { made: [], copies: undefined });
  }

  for (const file of await leftoversAmong(place.path, untracked, state.made))
    await remove(path.join(place.path, file));
  if (!holds || copiesTouched) await copyFiles(repository.root, copied, place.path);
  if (settings.teardown.length > 0)
    state.teardown ??= { id: randomUUID(), commands: settings.teardown, base, boot: thisBoot() };

  const runsSetup = fingerprints.length > (holds ? current.length : 0);
  return { fingerprints, runsSetup, copied, content: originals.content, stamp: stampOf(place.path, copied) };
}
