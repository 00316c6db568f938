// The only code that moves the integration branch.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { FiledStory } from '../../domain/story.ts';
import { readText } from '../../system/files.ts';
import { operationOn } from './branch-in-use.ts';
import { copyToClone, copyToUser } from './copy-objects.ts';
import { gitList } from './git.ts';
import { isAncestor } from './log.ts';
import { compareAndSwap, readRef, type RefUpdate } from './refs.ts';
import type { Move, Repository } from './types.ts';
import { shortId, storyRefName } from './user-refs.ts';

export interface BranchRefs {
  branch?: string;
  proven?: string;
  base?: string;
}

/** In the clone: the base for which starts were last offered. */
export const OFFERED_BASE_REF = 'refs/tidemill/base';

/** The last commit that Tidemill proved and moved the branch to. */
export async function readProvenTip({ clone, refs }: Repository): Promise<string | undefined> {
  const tip = await readRef(clone.inUser, refs.proven);
  if (tip) await copyToClone(clone, [tip]);
  return tip;
}

/** Where things stand between runs. A move that a kill cut in two counts as made. */
export async function readBranchRefs({ clone, refs }: Repository): Promise<BranchRefs> {
  const now = await refs.read(refs.branch, refs.proven, refs.base);
  const proven = now.get(refs.proven);
  const pending = (await readText(path.join(clone.userGitDir, `${refs.branch}.lock`)))?.trim();
  const branch = pending && pending === proven ? proven : now.get(refs.branch);
  return { proven, base: now.get(refs.base), branch };
}

/** Moves the branch from one proven commit to the next by compare-and-swap, and forgets the landed stories' saved work. */
export async function advanceBranch(
  repository: Repository,
  from: string,
  to: string,
  landed: FiledStory[],
): Promise<Move> {
  const { refs } = repository;
  // Named after this move, so that a repeat after a crash finds what it set aside and reports it again.
  const setAside = from === to ? undefined : `${refs.setAside}before-${shortId(to)}`;
  const moved = await compareAndSwap(() => move(repository, { from, to, setAside, also: [] }));
  if (moved.kind === 'moved' && landed.length > 0) {
    // Deleting needs a lock that all refs share. If another git holds it, `clean` removes these later.
    const deletions = landed.map((story) => ({ ref: refs.work + storyRefName(story), to: null }));
    await refs.update(deletions).catch(() => undefined);
  }
  return moved;
}

/** Points the branch at a proven commit, keeping under refs/tidemill/ whatever that leaves behind. */
export async function resetBranch(repository: Repository, to: string): Promise<Move> {
  const { clone, refs } = repository;
  await copyToClone(clone, [to]);
  const base = await readRef(clone.inClone, OFFERED_BASE_REF);
  const also = base && (await isAncestor(clone.inClone, base, to)) ? [{ ref: refs.base, to: base }] : [];
  return compareAndSwap(() => move(repository, { to, also }));
}

interface MoveRequest {
  /** During a run, the tip as the run knows it, which counts for more than any ref. */
  from?: string;
  to: string;
  setAside?: string;
  also: RefUpdate[];
}

async function move(repository: Repository, { from, to, setAside, also }: MoveRequest): Promise<Move> {
  const { clone, refs } = repository;
  const now = await readWithWorktrees(repository, [
    refs.branch,
    refs.proven,
    ...(setAside ? [setAside] : []),
  ]);
  const { id: branch, worktree } = now.get(refs.branch) ?? {};
  const proven = now.get(refs.proven)?.id;
  if (branch !== to) {
    const use = worktree && existsSync(worktree) ? { worktree } : await operationOn(clone, refs.branch);
    if (use) return { kind: 'checked-out', ...use };
  }

  const isIn = (commit: string, tip: string | undefined): Promise<boolean> | false =>
    tip !== undefined && isAncestor(clone.inBoth, commit, tip);
  const isLeftBehind = async (commit: string): Promise<boolean> =>
    commit !== from && !(await isIn(commit, to));

  const updates: RefUpdate[] = [];
  let aside = [...now.keys()].find((ref) => ref.startsWith(refs.setAside));
  if (proven && (await isLeftBehind(proven)))
    updates.push({ ref: refs.former + shortId(proven), to: proven });
  if (branch && (await isLeftBehind(branch)) && !(await isIn(branch, from ?? proven))) {
    aside = setAside ? `${setAside}/${shortId(branch)}` : refs.setAside + shortId(branch);
    updates.push({ ref: aside, to: branch });
  }
  // The proven ref goes before the branch: if a kill comes between them, the branch is only behind.
  if (proven !== to) updates.push({ ref: refs.proven, from: proven ?? null, to });
  if (branch !== to) updates.push({ ref: refs.branch, from: branch ?? null, to });

  if (proven !== to) await copyToUser(clone, to, from === undefined ? undefined : proven);
  if (updates.length + also.length > 0) await refs.update([...updates, ...also]);
  return aside ? { kind: 'moved', setAside: aside } : { kind: 'moved' };
}

async function readWithWorktrees(
  { clone }: Repository,
  names: string[],
): Promise<Map<string, { id: string; worktree: string }>> {
  const format = '--format=%(refname)%00%(objectname)%00%(worktreepath)';
  const rows = (await gitList(['for-each-ref', format, ...names], clone.inUser)).map((row) =>
    row.split('\0'),
  );
  return new Map(rows.map(([ref = '', id = '', worktree = '']) => [ref, { id, worktree }]));
}
