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

  async function bySortingName(treeish: string | undefined): Promise<TreeEntries> {
    const entries = treeish === undefined ? [] : [...(await entriesOf(treeish))];
    return new Map(entries.map(([name, entry]) => [sortingName(name, entry), entry]));
  }

  async function compare(prefix: string, one: string | undefined, other: string | undefined): Promise<void> {
    const [old, now] = [await bySortingName(one), await bySortingName(other)];
    const differs = (name: string): boolean =>
      old.get(name)?.id !== now.get(name)?.id || old.get(name)?.mode !== now.get(name)?.mode;
    for (const name of [...new Set([...old.keys(), ...now.keys()].filter(differs))].sort()) {
      const [before, after] = [old.get(name), now.get(name)];
      if ((before ?? after)?.mode === MODE.folder) await compare(prefix + name, before?.id, after?.id);
      else differences.push({ path: fromTreeName(prefix + name), before, after });
    }
  }

  await compare('', from, to);
  return differences;
}
