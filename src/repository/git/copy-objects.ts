// Moves objects between the two repositories. Fetch and push would list every ref each time, would need
// the history that a partial clone lacks, and would run the user's hooks.
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { readText, writeAtomically } from '../../system/files.ts';
import { type Clone, copySettings } from './clone.ts';
import { git, GitError, gitList, gitPipe, lines } from './git.ts';
import { findObjects } from './objects.ts';
import { readRefs, updateRefs } from './refs.ts';

const MIRRORED = ['refs/heads/', 'refs/tags/'];
const PACK_REVISIONS = ['pack-objects', '--quiet', '--revs', '--missing=allow-any'];

/** Gives the clone today's settings, branches and tags, and every file of this commit. */
export async function refreshClone(clone: Clone, commit: string): Promise<void> {
  const [theirs, ours] = await Promise.all([
    readRefs(clone.inUser, MIRRORED),
    readRefs(clone.inClone, MIRRORED),
    copySettings(clone),
  ]);
  await copyToClone(clone, [...theirs.values()]);
  await copyFilesToClone(clone, [commit]);
  const deletions = [...ours.keys()].filter((ref) => !theirs.has(ref)).map((ref) => ({ ref, to: null }));
  const moves = [...theirs].map(([ref, to]) => ({ ref, to })).filter(({ ref, to }) => ours.get(ref) !== to);
  await updateRefs(clone.gitDir, clone.inClone, deletions);
  await updateRefs(clone.gitDir, clone.inClone, moves);
}

/** Copies commits that the clone lacks from the user's repository, with their history. */
export async function copyToClone(clone: Clone, commits: string[]): Promise<void> {
  const found = await findObjects(clone.inClone, commits);
  const wanted = commits.filter((_, index) => !found[index]);
  if (wanted.length === 0) return;

  await copyShallowBoundary(clone);
  const held = (await readRefs(clone.inClone, ['refs/'])).values();
  const input = lines([...wanted, '--not', ...held]);
  await git([...PACK_REVISIONS, path.join(clone.gitDir, 'objects/pack/pack')], { ...clone.inBoth, input });
}

/** The same for commits that will be checked out. */
export async function copyFilesToClone(clone: Clone, commits: string[]): Promise<void> {
  await copyToClone(clone, commits);
  for (const commit of commits) await completeFiles(clone, commit);
}

/** Copies a commit to the user's repository. `held` is one that is there already: the nearer, the cheaper. */
export async function copyToUser(clone: Clone, commit: string, held: string | undefined): Promise<void> {
  const boundary = held ? [held] : (await readRefs(clone.inUser, ['refs/heads/', 'refs/remotes/'])).values();
  const pack = [...PACK_REVISIONS, '--stdout', '--window=0', '--no-use-bitmap-index'];
  const input = lines([commit, '--not', ...boundary]);
  await gitPipe([pack, { ...clone.inBoth, input }], [['unpack-objects', '-q'], clone.inUser]);
}

/** The old boundary stays: the clone does not gain the history that the user has fetched since. */
async function copyShallowBoundary({ userGitDir, gitDir }: Clone): Promise<void> {
  const [theirs, ours = ''] = await Promise.all(
    [userGitDir, gitDir].map((dir) => readText(path.join(dir, 'shallow'))),
  );
  if (theirs === undefined) return;
  const boundary = new Set(`${ours}\n${theirs}`.split('\n').filter(Boolean));
  await writeAtomically(path.join(gitDir, 'shallow'), lines([...boundary]));
}

/** A partial clone fetches what it lacks when asked for it. Each round reaches one more level of folders. */
async function completeFiles(clone: Clone, commit: string): Promise<void> {
  const list = ['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', commit];
  const missing = (await gitList(list, clone.inClone)).map((line) => line.slice('?'.length));
  if (missing.length === 0) return;
  await gitPipe(
    [['pack-objects', '--quiet', '--stdout'], { ...clone.inUser, input: lines(missing) }],
    [['index-pack', '--stdin'], clone.inClone],
  ).catch((error: unknown) => {
    if (!(error instanceof GitError && error.message.includes('promisor remote'))) throw error;
    throw new Refusal({
      cause: `${clone.root} is a partial clone, and the files that it lacks could not be fetched.\n${error.message}`,
      remedy: 'Make sure that `git fetch` works there without asking for a password, and try again.',
    });
  });
  await completeFiles(clone, commit);
}
