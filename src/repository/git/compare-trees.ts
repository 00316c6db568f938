import { fromTreeName, MODE, sortingName, type TreeEntries, type TreeEntry } from './tree-format.ts';

export interface TreeDifference {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

/** The files that differ, as and in the order that `git diff-tree -r` lists them. Equal folders are not read. */
export async function compareTrees(
  entriesOf: (treeish: string) => Promise<TreeEntries>,
  from: string,
  to: string,
): Promise<TreeDifference[]> {
  const differences: TreeDifference[] = [];

  const read = async (treeish: string | undefined): Promise<TreeEntries> =>
    treeish === undefined ? new Map() : entriesOf(treeish);

  async function compare(prefix: string, one: string | undefined, other: string | undefined): Promise<void> {
    const [first, second] = [await read(one), await read(other)];
    const [old, now] = [onlyIn(first, second), onlyIn(second, first)];
    for (const name of [...new Set([...old.keys(), ...now.keys()])].sort()) {
      const [before, after] = [old.get(name), now.get(name)];
      if ((before ?? after)?.mode === MODE.folder) await compare(prefix + name, before?.id, after?.id);
      else differences.push({ path: fromTreeName(prefix + name), before, after });
    }
  }

  await compare('', from, to);
  return differences;
}

/** The entries that the other tree lacks or has otherwise, by the names that git sorts them by. */
function onlyIn(entries: TreeEntries, others: TreeEntries): TreeEntries {
  const differing: TreeEntries = new Map();
  for (const [name, entry] of entries) {
    const other = others.get(name);
    if (other?.id !== entry.id || other.mode !== entry.mode) differing.set(sortingName(name, entry), entry);
  }
  return differing;
}
