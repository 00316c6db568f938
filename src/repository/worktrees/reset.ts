import path from 'node:path';
import { digest } from '../../system/files.ts';
import type { ConfigEntry } from '../git/config.ts';
import { undoCaseRenames } from './case-renames.ts';
import {
  type Checkout,
  listCheckout,
  type Listing,
  removeNestedRepositories,
  resetFiles,
} from './checkout.ts';
import { forSandbox, writeOwnGit } from './dot-git.ts';
import { storeOf, type SubmoduleOrigin, submodulesOf } from './submodules.ts';
import type { LeasedWorktree } from './types.ts';

/** A worktree with its submodules. Paths are relative to the worktree. */
export interface Contents extends Listing {
  checkouts: Checkout[];
}

/** Puts the commit's tracked files and a new `.git` in place. Without submodules, that takes two git processes. */
export async function resetWorktree(worktree: LeasedWorktree, commit: string): Promise<Contents> {
  const all: Contents = { checkouts: [], tracked: [], untracked: [] };
  const { clone } = worktree.repository;
  const filterFolder = worktree.settings.sandbox && clone.root;

  async function checkOut(
    gitDir: string,
    prefix: string,
    commit: string,
    origin: SubmoduleOrigin,
  ): Promise<void> {
    const facts = await worktree.factsOf(gitDir);
    // An index vouches for files as they were converted then. Once, say, git-crypt is unlocked, all are written again.
    const conversion = JSON.stringify([facts.config, facts.files['info/attributes']]);
    const index = path.join(worktree.records, `index-${digest(prefix + conversion, 8)}`);
    const checkout = {
      gitDir,
      index,
      path: path.resolve(worktree.path, prefix),
      prefix,
      commit,
      filterFolder,
    };
    await resetFiles(checkout);
    const { tracked, untracked } = await listCheckout(checkout);
    await undoCaseRenames(checkout, tracked);
    await removeNestedRepositories(checkout, tracked);
    all.checkouts.push(checkout);
    all.tracked = all.tracked.concat(tracked.map((file) => ({ ...file, path: prefix + file.path })));
    all.untracked = all.untracked.concat(untracked.map((file) => prefix + file));

    const submodules = await submodulesOf(checkout, tracked, origin);
    const registered = submodules.flatMap((each): ConfigEntry[] => [
      [`submodule.${each.name}.url`, each.origin.url ?? ''],
      [`submodule.${each.name}.active`, 'true'],
    ]);
    await writeOwnGit(checkout, filterFolder ? await forSandbox(facts, clone) : facts, registered);
    for (const each of submodules)
      await checkOut(
        await storeOf(worktree.folder, each),
        `${prefix}${each.path}/`,
        each.commit,
        each.origin,
      );
  }

  await checkOut(clone.gitDir, '', commit, { checkout: clone.root });
  return all;
}
