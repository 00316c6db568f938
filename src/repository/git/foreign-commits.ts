import { contains, type Delta, deltaOf, patchesOf, subtract, touches } from './changed-lines.ts';
import type { Clone } from './clone.ts';
import { hasOurTrailers, reversalsIn } from './commit-message.ts';
import type { FilePatch } from './diff.ts';
import { git, literalPathspecs } from './git.ts';
import { commitIds, type LoggedCommit, lookUp } from './log.ts';
import type { Repository } from './types.ts';

/** What a commit does, and what undoing the commits that it claims to revert would do. */
interface Comparison {
  done: Delta;
  undoing: Delta;
}

/** Why commits that someone else put on the branch cannot stay there even if the checks pass, if there is a reason. */
export async function objectionTo(
  { clone }: Repository,
  foreign: LoggedCommit[],
  statusFiles: string[],
): Promise<string | undefined> {
  if (foreign.some(({ message }) => hasOurTrailers(message))) return "they carry Tidemill's trailers";
  for (const commit of foreign) {
    const named = reversalsIn(commit.message).map((reversal) => reversal.commit);
    const reverted = await lookUp(clone.inUser, named);
    const compare = (ofStatus: boolean): Promise<Comparison> =>
      compareWithUndoing(clone, commit, reverted, (file) => touches(file, statusFiles) === ofStatus);

    if (await editsAny(clone, commit, statusFiles)) {
      const { done, undoing } = await compare(true);
      if (done.size === 0 || !contains(undoing, done)) return 'they change the backlog';
    }
    // Reverting a revert finishes a story again, so the words alone are not enough.
    if (reverted.some(({ message }) => reversalsIn(message).length > 0)) {
      const { done, undoing } = await compare(false);
      if (!contains(done, undoing)) return 'they say that they restore a change, and do not';
    }
  }
  return undefined;
}

async function editsAny({ inBoth }: Clone, { id }: LoggedCommit, files: string[]): Promise<boolean> {
  if (files.length === 0) return false;
  // For a merge, this shows only lines that none of its parents has.
  const diff = ['diff-tree', '-r', '--cc', '--text', '--root', '--no-commit-id', id];
  return /^(@@|Binary )/m.test(await git([...diff, '--', ...literalPathspecs(files)], inBoth));
}

async function compareWithUndoing(
  clone: Clone,
  commit: LoggedCommit,
  reverted: LoggedCommit[],
  counts: (file: FilePatch) => boolean,
): Promise<Comparison> {
  const patches = await patchesOf(clone.inUser, commitIds([commit, ...reverted]));
  const deltaIn = ({ id }: LoggedCommit): Delta => deltaOf((patches.get(id) ?? []).filter(counts));
  const undoing: Delta = new Map();
  for (const each of reverted) subtract(undoing, deltaIn(each));
  return { done: deltaIn(commit), undoing };
}
