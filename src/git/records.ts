import { oneLine } from '../domain/text.ts';
import type { Clone } from './clone.ts';
import { git } from './git.ts';
import { OWN_IDENTITY } from './identity.ts';
import { compareAndSwap } from './refs.ts';
import type { Records } from './repository.ts';
import { openTrees } from './trees.ts';
import { RECORDS_REF, type UserRefs } from './user-refs.ts';

/** They are read and written in the user's repository itself, which every branch and home shares. */
export function openRecords({ inUser }: Clone, refs: UserRefs): Records {
  const trees = openTrees(inUser);

  async function current(path: string): Promise<{ tip?: string; text?: string }> {
    const tip = (await refs.read(RECORDS_REF)).get(RECORDS_REF);
    return tip ? { tip, text: (await trees.readFile(tip, path))?.toString() } : {};
  }

  return {
    read: async (path) => (await current(path)).text,
    update: (path, message, edit) =>
      compareAndSwap(async () => {
        const { tip, text } = await current(path);
        const edited = edit(text);
        if (edited === (text ?? '')) return;
        const tree = await trees.overlay(
          tip ?? (await git(['mktree'], inUser)),
          new Map([[path, Buffer.from(edited)]]),
        );
        const to = await git(['commit-tree', '--no-gpg-sign', ...(tip ? ['-p', tip] : []), tree], {
          ...inUser,
          env: OWN_IDENTITY,
          input: `${oneLine(message)}\n`,
        });
        await refs.update([{ ref: RECORDS_REF, from: tip ?? null, to }]);
      }),
  };
}
