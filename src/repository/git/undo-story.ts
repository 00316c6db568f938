import type { Work } from '../../domain/code-change.ts';
import { Refusal } from '../../domain/refusal.ts';
import { marksIn } from './commit-message.ts';
import { copyToClone } from './copy-objects.ts';
import { lookUp } from './log.ts';
import type { LandedStory, Repository } from './types.ts';
import { shortId } from './user-refs.ts';

export type Undone = { kind: 'undone'; work: Work } | { kind: 'conflict'; files: string[] };

/** Work on the tip that undoes a landed story and its revisions, but not its tick. */
export async function undo(
  repository: Repository,
  story: LandedStory,
  tip: string,
  statusFiles: string[],
): Promise<Undone> {
  const { commits } = repository;
  const standing = [story, ...story.revisions.filter(({ reverted }) => !reverted)];
  let commit = tip;
  for (const landed of standing.toReversed()) {
    const { tree, conflicts } = await commits.replay(
      await undoCommit(repository, landed.commit, statusFiles),
      commit,
    );
    if (conflicts.length > 0) return { kind: 'conflict', files: conflicts };
    commit = await commits.commit(tree, tip, `Undo ${landed.commit}\n`);
  }
  return { kind: 'undone', work: { base: tip, commit } };
}

async function undoCommit(
  { clone, commits }: Repository,
  commit: string,
  statusFiles: string[],
): Promise<Work> {
  const [landed] = await lookUp(clone.inBoth, [commit]);
  const [parent] = landed?.parents ?? [];
  if (!landed || !parent || marksIn(landed.message).length > 1) {
    throw new Refusal({
      cause: `The story's change cannot be told apart: its own commit is gone, or ${shortId(commit)} is a squash of several.`,
      remedy: 'Take it out by hand, and reword the story so that it runs again.',
    });
  }
  await copyToClone(clone, [commit]);
  const tree = await commits.restore(parent, commit, statusFiles);
  return { base: commit, commit: await commits.commit(tree, commit, `Undo ${commit}\n`) };
}
