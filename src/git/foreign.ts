import { contains, deltaOf, patchesOf, subtract, touches, type Delta } from './delta.ts';
import { git } from './git.ts';
import { lookUp, type LoggedCommit } from './log.ts';
import { hasOurTrailers, reversalsIn } from './message.ts';
import type { Store } from './store.ts';

/** Why commits that someone else put on the branch cannot stay there even if the checks pass, if there is a reason. */
export async function objectionTo(
  store: Store,
  foreign: LoggedCommit[],
  statusFiles: string[],
): Promise<string | undefined> {
  if (foreign.some(({ message }) => hasOurTrailers(message))) return "they carry Tidemill's trailers";
  if (statusFiles.length === 0) return undefined;
  for (const commit of foreign)
    if (await editsStatus(store, commit, statusFiles)) return 'they change the backlog';
  return undefined;
}

async function editsStatus(
  { clone }: Store,
  { id, parents, message }: LoggedCommit,
  statusFiles: string[],
): Promise<boolean> {
  const pathspecs = statusFiles.map((file) => `:(literal)${file}`);
  // For a merge, this shows only lines that none of its parents has.
  const edits = await git(
    ['diff-tree', '-r', '--cc', '--root', '--no-commit-id', id, '--', ...pathspecs],
    clone.inBoth,
  );
  if (!edits.includes('\n@@')) return false;
  if (parents.length !== 1) return true;

  const reverted = (
    await lookUp(
      clone.inUser,
      reversalsIn(message).map(({ commit }) => commit),
    )
  ).map((commit) => commit.id);
  const patches = await patchesOf(clone.inUser, [id, ...reverted]);
  const ticksOf = (commit: string): Delta =>
    deltaOf((patches.get(commit) ?? []).filter((file) => touches(file, statusFiles)));
  const undone: Delta = new Map();
  for (const commit of reverted) subtract(undone, ticksOf(commit));
  return ticksOf(id).size === 0 || !contains(undone, ticksOf(id));
}
