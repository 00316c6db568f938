import { landed } from './landed.ts';
import { advance, provenTip, reset } from './move.ts';
import type { Repository, Tick } from './repository.ts';
import { openSavedWork } from './saved-work.ts';
import { stack, undo } from './stack.ts';
import { starts } from './starts.ts';
import { openStore, type Store, type StoreOptions } from './store.ts';

export interface RepositoryOptions extends StoreOptions {
  commitMessage: string;
  tick: Tick;
}

/** Makes the private clone if there is none. Keep the result: it remembers what it has read. */
export async function openRepository(options: RepositoryOptions): Promise<Repository> {
  return repositoryOn(await openStore(options), options);
}

export function repositoryOn(
  store: Store,
  { commitMessage, tick }: Pick<RepositoryOptions, 'commitMessage' | 'tick'>,
): Repository {
  return {
    root: store.clone.root,
    gitDir: store.clone.gitDir,
    commits: store.commits,
    records: store.records,
    savedWork: openSavedWork(store),
    branch: {
      provenTip: () => provenTip(store),
      stack: (onto, candidates, { sign }) => stack(store, onto, candidates, { commitMessage, tick, sign }),
      advance: (from, to, stories) => advance(store, from, to, stories),
      starts: (base, backlog) => starts(store, base, backlog),
      reset: (to) => reset(store, to),
      landed: (tip, base) => landed(store, tip, base),
      undo: (commit, statusFiles) => undo(store, commit, statusFiles),
    },
  };
}
