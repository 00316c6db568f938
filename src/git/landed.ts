import { gitList } from './git.ts';
import { log } from './log.ts';
import { MARKED, traceEffects } from './marks.ts';
import { keyOf } from './message.ts';
import type { LandedStory } from './repository.ts';
import type { Store } from './store.ts';
import { findTakings, takenBy } from './takings.ts';

export async function landed(store: Store, tip: string, base: string): Promise<LandedStory[]> {
  const where = store.clone.inBoth;
  const [marked, inBase, takings] = await Promise.all([
    log(where, [tip, base], MARKED),
    gitList(['rev-list', '--topo-order', '--reverse', base, '--'], where).then((ids) => new Set(ids)),
    findTakings(store, { tip, base, statusFiles: [] }),
  ]);
  const effectsOf = await traceEffects(where, marked, takings);
  const markedIds = new Set(marked.map(({ id }) => id));
  const taken = takenBy(takings, inBase);
  const history = [
    ...[...inBase].filter((id) => markedIds.has(id) || id in takings),
    ...[...markedIds].filter((id) => !inBase.has(id) && !taken.has(id)),
  ];

  const stories = new Map<string, LandedStory>();
  for (const id of history) {
    for (const { done, text, ...story } of await effectsOf(id)) {
      const before = stories.get(keyOf(story));
      if (done) {
        stories.delete(keyOf(story));
        stories.set(keyOf(story), {
          ...story,
          accepted: inBase.has(id) || (before?.accepted === true && !before.reverted),
        });
      } else if (before) before.reverted = { text };
    }
  }
  return [...stories.values()];
}
