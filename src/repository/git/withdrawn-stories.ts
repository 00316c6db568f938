// A story is withdrawn if it landed and was reverted before the base took it. The base need never get either commit.
import { type Delta, deltaOf, patchesOf, subtract, touches } from './changed-lines.ts';
import { trailerKey } from './commit-message.ts';
import type { GitOptions } from './git.ts';
import { commitIds } from './log.ts';
import type { BranchCommit } from './replay.ts';

/** Of the commits that a base lacks: each story, its revisions and its revert, if they add up to no change but ticks. */
export async function withdrawnAmong(
  where: GitOptions,
  commits: BranchCommit[],
  statusFiles: string[],
): Promise<BranchCommit[]> {
  const groups = landedAndReverted(commits);
  const patches = await patchesOf(where, commitIds(groups.flat()));
  const idle = groups.filter((group) => {
    const ticked = [...statusFiles, ...group.flatMap(({ effects }) => effects).map(({ backlog }) => backlog)];
    const sum: Delta = new Map();
    for (const { id } of group)
      subtract(sum, deltaOf((patches.get(id) ?? []).filter((file) => !touches(file, ticked))));
    return sum.size === 0;
  });
  const withdrawn = new Set(idle.flat());
  return commits.filter((commit) => withdrawn.has(commit));
}

/** The commits about one story from a landing to the next, where they leave it reverted. */
function landedAndReverted(commits: BranchCommit[]): BranchCommit[][] {
  const latest = new Map<string, BranchCommit[]>();
  const groups: BranchCommit[][] = [];
  for (const commit of commits) {
    for (const effect of commit.effects) {
      if (effect.done && effect.revision === undefined && !effect.reversal) {
        const group = [commit];
        groups.push(group);
        latest.set(trailerKey(effect), group);
      } else latest.get(trailerKey(effect))?.push(commit);
    }
  }
  return groups.filter((group) => {
    const last = group.flatMap(({ effects }) => effects).findLast(({ revision }) => revision === undefined);
    return last?.done === false && group.every(({ effects }) => effects.length === 1);
  });
}
