import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../../domain/text.ts';
import type { Clone } from './clone.ts';
import { commitAsTidemill } from './commit-identity.ts';
import { git, type GitOptions } from './git.ts';
import { findObjects } from './objects.ts';
import { RECORDS_REF } from './ref-names.ts';
import { compareAndSwap, readRef } from './refs.ts';
import { openTrees } from './trees.ts';
import type { Records } from './types.ts';
import type { UserRefs } from './user-refs.ts';

/** They are read and written in the user's repository itself, which every branch and home shares. */
export function openRecords({ inUser, userGitDir }: Clone, refs: UserRefs): Records {
  const trees = openTrees(inUser);

  async function current(path: string): Promise<{ tip?: string; text?: string }> {
    const [found] = await findObjects(inUser, [RECORDS_REF]);
    // Records whose last commit is lost must not pass for none.
    const isLost = !found && existsSync(join(userGitDir, RECORDS_REF));
    const tip = isLost ? await readRef(inUser, RECORDS_REF) : found?.id;
    return tip ? { tip, text: (await trees.readFile(tip, path))?.toString() } : {};
  }

  return {
    read: async (path) => (await current(path)).text,
    update: (path, message, edit) =>
      compareAndSwap(async () => {
        const { tip, text } = await current(path);
        const edited = edit(text);
        if (edited === (text ?? '')) return;
        const before = tip ?? (await git(['mktree'], inUser));
        const tree = await trees.overlay(before, new Map([[path, Buffer.from(edited)]]));
        const parents = tip ? [tip] : [];
        const to = await commitAsTidemill(inUser, { tree, parents, message: `${oneLine(message)}\n` });
        await refs.update([{ ref: RECORDS_REF, from: tip ?? null, to }]);
      }),
  };
}

/** For commands that only look. What would go on record is dropped, and found again by the next run. */
export function readOnlyRecords(inUser: GitOptions): Records {
  const trees = openTrees(inUser);
  const tip = readRef(inUser, RECORDS_REF);
  return {
    read: (path) => tip.then(async (commit) => commit && (await trees.readFile(commit, path))?.toString()),
    update: () => Promise.resolve(),
  };
}
