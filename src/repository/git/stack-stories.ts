import type { FiledStory, Tick } from '../../domain/story.ts';
import { closingNothing } from './closing-words.ts';
import { revertMessage, storyMessage } from './commit-message.ts';
import type { Candidate, Repository, Stacked } from './types.ts';

export interface Stacking {
  commitMessage: string;
  tick: Tick<FiledStory>;
  sign: boolean;
  /** Whether only the template may close an issue, and no story's or agent's text. */
  guardsIssues?: boolean;
}

/** One commit per candidate, with its trailers and, unless it is a revision, its tick. A candidate in conflict is left out. */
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

async function stackOne(
  { commits, commitAsUser }: Repository,
  onto: string,
  { story, work, summary, subject, reverts }: Candidate,
  { commitMessage, tick, sign, guardsIssues }: Stacking,
): Promise<Stacked> {
  const replayed = await commits.replay(work, onto);
  if (replayed.conflicts.length > 0) return { kind: 'conflict', files: replayed.conflicts };

  const read = (path: string): Promise<Buffer | undefined> => commits.readFile(replayed.tree, path);
  const ticks = story.revision && !reverts ? undefined : await tick(story, !reverts, read);
  const tree = ticks?.size ? await commits.overlay(replayed.tree, ticks) : replayed.tree;
  const guarded = (text = ''): string => (guardsIssues ? closingNothing(text) : text);
  const titled = { ...story, title: guarded(story.title) };
  const message = reverts
    ? revertMessage(titled, reverts, guarded(summary))
    : storyMessage(commitMessage, titled, guarded(summary), guarded(subject));
  return { kind: 'stacked', commit: await commitAsUser({ tree, parents: [onto], message, sign }) };
}
