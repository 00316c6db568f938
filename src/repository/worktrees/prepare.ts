import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { digest, removeDespiteModes } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { thisBoot } from '../../system/process-identity.ts';
import { copyFiles, findOriginals, stampOf } from './copied-files.ts';
import { hideFromGit } from './dot-git.ts';
import { invalidateEditedSteps } from './edited-inputs.ts';
import { resetWorktree } from './reset.ts';
import { fingerprintsOf } from './setup-inputs.ts';
import { isIntact, runSetup } from './setup.ts';
import { readState, saveState, type SetupPlan, type WorktreeState } from './state.ts';
import { abandonSetup, needsTeardown, tearDown } from './teardown.ts';
import { clearTemporaryFiles } from './temporary-files.ts';
import type { JobScope, LeasedWorktree, PrepareRequest } from './types.ts';
import { leftoversAmong } from './untracked-files.ts';

/** Makes the worktree a clean checkout of the commit, with `copy` and `setup` done. */
export function prepare(worktree: LeasedWorktree, target: PrepareRequest): Promise<WorktreeState> {
  const work = async (): Promise<WorktreeState> => {
    const state = await readState(worktree);
    const request = digest(`${requestOf(target)} ${target.scope.tries}`);
    // The files must not be reset under a set-up job that an earlier call started for this very request.
    const plan =
      state.pending?.request === request ? state.pending.plan : await clear(worktree, state, target);
    const failure = plan.runsSetup
      ? await runSetup(worktree, state, { ...target, request, plan })
      : undefined;
    if (!plan.runsSetup) state.made = [...new Set([...state.made, ...plan.copied])];

    const stamp = stampOf(worktree.path, plan.copied);
    const editedBySetup = stamp !== plan.stamp || (state.copies?.editedBySetup ?? false);
    state.copies = { content: plan.content, stamp, editedBySetup };
    for (const checkout of state.checkouts)
      await hideFromGit(checkout, await worktree.factsOf(checkout.gitDir), state.made);
    state.prepared = {
      id: randomUUID(),
      request: failure ? undefined : requestOf(target),
      step: stepOf(target.scope),
    };
    await saveState(worktree, state);
    if (failure) throw failure;
    return state;
  };
  return withMutex(worktree.records, work, target.scope.signal);
}

export function requestOf({ commit, scope }: PrepareRequest): string {
  return digest(`${scope.folder} ${commit}`);
}

function stepOf({ folder }: JobScope): string {
  return path.dirname(folder);
}

/** Cargo sees for itself what is out of date. Not every cache does: Python's misses an edit within the same second. */
function isCargoBuild(folder: string): boolean {
  return existsSync(path.join(folder, '.rustc_info.json'));
}

/** Leaves only the commit's files, the copies, and as much of the set-up as still holds. */
async function clear(
  worktree: LeasedWorktree,
  state: WorktreeState,
  { commit, base, scope, setUpAgain, keepsBuild }: PrepareRequest,
): Promise<SetupPlan> {
  const { settings, repository } = worktree;
  const isOwnBuild = keepsBuild && state.prepared?.step === stepOf(scope);
  await abandonSetup(worktree, state);
  await invalidateEditedSteps(worktree, state);
  state.prepared = undefined;
  await saveState(worktree, state);

  const { checkouts, tracked, untracked } = await resetWorktree(worktree, commit);
  state.checkouts = checkouts;
  const fingerprints = fingerprintsOf(settings, tracked);
  const originals = await findOriginals(repository.clone.root, settings);
  const trackedPaths = new Set(originals.files.length > 0 ? tracked.map((file) => file.path) : []);
  const copied = originals.files.filter((file) => !trackedPaths.has(file));

  const current = fingerprints.filter((each, position) => state.steps[position]?.fingerprint === each);
  const copiesTouched = state.copies?.stamp !== stampOf(worktree.path, copied);
  const holds =
    !setUpAgain &&
    !state.pending &&
    (current.length > 0 || fingerprints.length === 0) &&
    state.steps.length === fingerprints.length &&
    state.copies?.content === originals.content &&
    !(copiesTouched && state.copies.editedBySetup) &&
    (await isIntact(worktree, state, copied));
  if (!holds) {
    if (state.steps.length > 0 || needsTeardown(state)) await tearDown(worktree, state, scope);
    Object.assign(state, { made: [], temporary: undefined, copies: undefined });
  }

  await clearTemporaryFiles(worktree, state);
  for (const file of await leftoversAmong(worktree.path, untracked, state.made))
    if (!(isOwnBuild && holds && isCargoBuild(path.join(worktree.path, file))))
      await removeDespiteModes(path.join(worktree.path, file));
  if (!holds || copiesTouched) await copyFiles(repository.clone.root, copied, worktree.path);
  if (settings.teardown.length > 0)
    state.teardown ??= { id: randomUUID(), commands: settings.teardown, base, boot: thisBoot() };

  const runsSetup = fingerprints.length > (holds ? current.length : 0);
  const stamp = stampOf(worktree.path, copied);
  return { fingerprints, runsSetup, copied, content: originals.content, stamp };
}
