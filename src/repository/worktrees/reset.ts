import path from 'node:path';
import { digest, removeDespiteModes } from '../../system/files.ts';
import type { ConfigEntry } from '../git/config.ts';
import { listTree, type TrackedFile } from '../git/listing.ts';
import { undoCaseRenames } from './case-renames.ts';
import type { Checkout } from './checkout.ts';
import { forSandbox, writeOwnGit } from './dot-git.ts';
import { scanFolders } from './scan-folders.ts';
import { storeOf, type SubmoduleOrigin, submodulesOf } from './submodules.ts';
import { resetFiles } from './tracked-files.ts';
import type { LeasedWorktree } from './types.ts';

/** A worktree with its submodules. Paths are relative to the worktree. */
export interface Contents {
  checkouts: Checkout[];
  tracked: TrackedFile[];
  /** Ignored or not. A folder without tracked files is one entry, which ends in a slash. */
  untracked: string[];
}

/** Puts the commit's tracked files and a new `.git` in place. */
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
    const { allFiles: tracked } = await listTree(gitDir, commit);
    const { untracked, repositories } = await scanFolders(checkout);
    await undoCaseRenames(checkout, tracked);
    for (const nested of repositories) await removeDespiteModes(path.join(checkout.path, nested));
    all.checkouts.push(checkout);
    all.tracked = all.tracked.concat(
      prefix ? tracked.map((file) => ({ ...file, path: prefix + file.path })) : tracked,
    );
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
