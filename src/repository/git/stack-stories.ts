import type { Work } from '../../domain/code-change.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { FiledStory, Tick } from '../../domain/story.ts';
import { marksIn, revertMessage, storyMessage } from './commit-message.ts';
import { copyToClone } from './copy-objects.ts';
import { lookUp } from './log.ts';
import type { Candidate, Repository, Stacked } from './types.ts';
import { shortId } from './user-refs.ts';

export interface Stacking {
  commitMessage: string;
  tick: Tick<FiledStory>;
  sign: boolean;
}

/** One commit per candidate, with its tick and trailers. A candidate in conflict is left out. */
export async function stack(
  repository: Repository,
  onto: string,
  candidates: Candidate[],
  stacking: Stacking,
): Promise<Stacked[]> {
  const results: Stacked[] = [];
  let tip = onto;
  for (const candidate of candidates) {
    const result = await stackOne(repository, tip, candidate, stacking);
    if (result.kind === 'stacked') tip = result.commit;
    results.push(result);
  }
  return results;
}

/** Work that undoes a landed story's commit, without its tick. */
export async function undo(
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

async function stackOne(
  { commits, commitAsUser }: Repository,
  onto: string,
  { story, work, summary, reverts }: Candidate,
  { commitMessage, tick, sign }: Stacking,
): Promise<Stacked> {
  const replayed = await commits.replay(work, onto);
  if (replayed.conflicts.length > 0) return { kind: 'conflict', files: replayed.conflicts };

  const ticks = await tick(story, !reverts, (path) => commits.readFile(replayed.tree, path));
  const tree = ticks.size > 0 ? await commits.overlay(replayed.tree, ticks) : replayed.tree;
  const message = reverts
    ? revertMessage(story, reverts, summary)
    : storyMessage(commitMessage, story, summary);
  return { kind: 'stacked', commit: await commitAsUser({ tree, parents: [onto], message, sign }) };
}
