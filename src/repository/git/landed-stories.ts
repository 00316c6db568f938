import { acceptedIn, findAcceptedCommits } from './accepted-commits.ts';
import { gitList } from './git.ts';
import { Landings } from './landings.ts';
import { log } from './log.ts';
import { MARKED, traceEffects } from './trace-landings.ts';
import type { LandedStory, LandingHistory } from './types.ts';

/** The stories in the tip's history, oldest first, with those that the base took by a squash. */
export async function listLanded(
  repository: LandingHistory,
  tip: string,
  base: string,
): Promise<LandedStory[]> {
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

  const landings = new Landings();
  for (const id of history) {
    const withdrawn = (acceptedCommits[id] ?? []).flatMap((each) => (each.withdrawn ? each.effects : []));
    // The base is as the revert left things, and never had the story.
    for (const effect of withdrawn) landings.apply(effect, !effect.done);
    for (const effect of await effectsOf(id)) landings.apply(effect, inBase.has(id));
  }
  return landings.list();
}
