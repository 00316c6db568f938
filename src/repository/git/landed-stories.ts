import { acceptedIn, findAcceptedCommits } from './accepted-commits.ts';
import { trailerKey } from './commit-message.ts';
import { gitList } from './git.ts';
import { log } from './log.ts';
import { MARKED, traceEffects } from './trace-landings.ts';
import type { LandedStory, Repository } from './types.ts';

/** The stories in the tip's history, oldest first, with those that the base took by a squash. */
export async function listLanded(repository: Repository, tip: string, base: string): Promise<LandedStory[]> {
  const where = repository.clone.inBoth;
  const [marked, inBase, acceptedCommits] = await Promise.all([
    log(where, [tip, base], MARKED),
    gitList(['rev-list', '--topo-order', '--reverse', base, '--'], where).then((ids) => new Set(ids)),
    findAcceptedCommits(repository, { tip, base, statusFiles: [] }),
  ]);
  const effectsOf = await traceEffects(where, marked, acceptedCommits);
  const markedIds = new Set(marked.map(({ id }) => id));
  const taken = acceptedIn(acceptedCommits, inBase);
  const history = [
    ...[...inBase].filter((id) => markedIds.has(id) || id in acceptedCommits),
    ...[...markedIds].filter((id) => !inBase.has(id) && !taken.has(id)),
  ];

  const stories = new Map<string, LandedStory>();
  for (const id of history) {
    for (const { done, text, ...story } of await effectsOf(id)) {
      const before = stories.get(trailerKey(story));
      if (done) {
        stories.delete(trailerKey(story));
        stories.set(trailerKey(story), {
          ...story,
          accepted: inBase.has(id) || (before?.accepted === true && !before.reverted),
        });
      } else if (before) before.reverted = { text };
    }
  }
  return [...stories.values()];
}
