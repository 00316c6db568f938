// Moves objects between the two repositories. Fetch and push would list every ref each time, would need
// the history that a partial clone lacks, and would run the user's hooks.
import path from 'node:path';
import { readText, writeAtomically } from '../home/files.ts';
import { copySettings } from './clone-settings.ts';
import type { Clone } from './clone.ts';
import { git, gitList, gitPipe, lines } from './git.ts';
import { readRefs, updateRefs } from './refs.ts';

const MIRRORED = ['refs/heads/', 'refs/tags/'];

/** Gives the clone today's settings, branches and tags, and every file of this commit. */
export async function refresh(clone: Clone, commit: string): Promise<void> {
  const [theirs, ours] = await Promise.all([
    readRefs(clone.inUser, MIRRORED),
    readRefs(clone.inClone, MIRRORED),
    copySettings(clone),
  ]);
  await bringIn(clone, [...theirs.values()]);
  await bringInFiles(clone, [commit]);
  const gone = [...ours.keys()].filter((ref) => !theirs.has(ref));
  const moved = [...theirs].filter(([ref, id]) => ours.get(ref) !== id);
  await updateRefs(
    clone.gitDir,
    clone.inClone,
    gone.map((ref) => ({ ref, to: null })),
  );
  await updateRefs(
    clone.gitDir,
    clone.inClone,
    moved.map(([ref, to]) => ({ ref, to })),
  );
}

/** Copies commits that the clone lacks from the user's repository, with their history. */
export async function bringIn(clone: Clone, commits: string[]): Promise<void> {
  const found = await gitList(['cat-file', '--batch-check'], { ...clone.inClone, input: lines(commits) });
  const wanted = commits.filter((_, index) => found[index]?.endsWith(' missing'));
  if (wanted.length === 0) return;

  await copyShallowEdge(clone);
  const held = (await readRefs(clone.inClone, ['refs/'])).values();
  await git(
    [
      'pack-objects',
      '--quiet',
      '--revs',
      '--missing=allow-any',
      path.join(clone.gitDir, 'objects/pack/pack'),
    ],
    {
      ...clone.inBoth,
      input: lines([...wanted, '--not', ...held]),
    },
  );
}

/** The same for commits that will be checked out. */
export async function bringInFiles(clone: Clone, commits: string[]): Promise<void> {
  await bringIn(clone, commits);
  for (const commit of commits) await completeFiles(clone, commit);
}

/** Copies a commit to the user's repository. `held` is one that is there already: the nearer, the cheaper. */
export async function sendOut(clone: Clone, commit: string, held: string | undefined): Promise<void> {
  const edge = held ? [held] : (await readRefs(clone.inUser, ['refs/heads/', 'refs/remotes/'])).values();
  const pack = ['pack-objects', '--quiet', '--revs', '--stdout', '--window=0', '--no-use-bitmap-index'];
  await gitPipe(
    [[...pack, '--missing=allow-any'], { ...clone.inBoth, input: lines([commit, '--not', ...edge]) }],
    [['unpack-objects', '-q'], clone.inUser],
  );
}

/** The old edge stays: the clone does not gain the history that the user has fetched since. */
async function copyShallowEdge({ userGitDir, gitDir }: Clone): Promise<void> {
  const [theirs, ours = ''] = await Promise.all(
    [userGitDir, gitDir].map((dir) => readText(path.join(dir, 'shallow'))),
  );
  if (theirs === undefined) return;
  const edge = new Set(`${ours}\n${theirs}`.split('\n').filter(Boolean));
  await writeAtomically(path.join(gitDir, 'shallow'), lines([...edge]));
}

/** A partial clone fetches what it lacks when asked for it. Each round reaches one more level of folders. */
async function completeFiles(clone: Clone, commit: string): Promise<void> {
  const listed = await gitList(
    ['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', commit],
    clone.inClone,
  );
  if (listed.length === 0) return;
  await gitPipe(
    [
      ['pack-objects', '--quiet', '--stdout'],
      { ...clone.inUser, input: lines(listed.map((line) => line.slice(1))) },
    ],
    [['index-pack', '--stdin'], clone.inClone],
  );
  await completeFiles(clone, commit);
}
