import path from 'node:path';
import type { Setting } from '../git/config.ts';
import { digest } from '../home/files.ts';
import {
  listCheckout,
  removeNestedRepositories,
  resetFiles,
  type Checkout,
  type Listing,
} from './checkout.ts';
import type { Context } from './context.ts';
import { writeOwnGit } from './own-git.ts';
import type { Place } from './place.ts';
import { storeOf, submodulesOf, type Origin } from './submodules.ts';

/** A worktree with its submodules. Paths are relative to the worktree. */
export interface Contents extends Listing {
  checkouts: Checkout[];
}

/** Puts the commit's tracked files and a new `.git` in place. Without submodules, that takes two git processes. */
export function reset(context: Context, place: Place, commit: string): Promise<Contents> {
  async function checkOut(gitDir: string, prefix: string, commit: string, origin: Origin): Promise<Contents> {
    const index = path.join(place.records, `index-${digest(prefix, 8)}`);
    const checkout = { gitDir, index, path: path.resolve(place.path, prefix), prefix, commit };
    await resetFiles(checkout);
    const { tracked, untracked } = await listCheckout(checkout);
    await removeNestedRepositories(checkout, tracked);

    const submodules = await submodulesOf(checkout, tracked, origin);
    const registered = submodules.flatMap((each): Setting[] => [
      [`submodule.${each.name}.url`, each.origin.url ?? ''],
      [`submodule.${each.name}.active`, 'true'],
    ]);
    await writeOwnGit(checkout, await context.factsOf(gitDir), registered);

    const inner: Contents[] = [];
    for (const each of submodules) {
      const store = await storeOf(context.folder, each);
      inner.push(await checkOut(store, `${prefix}${each.path}/`, each.commit, each.origin));
    }
    return {
      checkouts: [checkout, ...inner.flatMap((each) => each.checkouts)],
      tracked: tracked
        .map((file) => ({ ...file, path: prefix + file.path }))
        .concat(...inner.map((each) => each.tracked)),
      untracked: untracked.map((file) => prefix + file).concat(...inner.map((each) => each.untracked)),
    };
  }

  const { gitDir, root } = context.repository;
  return checkOut(gitDir, '', commit, { checkout: root });
}
