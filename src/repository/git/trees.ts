import { setImmediate } from 'node:timers/promises';
import { compareTrees, type TreeDifference } from './compare-trees.ts';
import type { GitOptions } from './git.ts';
import { memoise } from './object-cache.ts';
import { type ObjectWriter, readObject, writerThroughGit } from './objects.ts';
import { encodeTree, MODE, readTree, toTreeName, type TreeEntries, type TreeEntry } from './tree-format.ts';
import type { Commits } from './types.ts';

interface Trees extends Pick<Commits, 'readFile' | 'overlay' | 'restore'> {
  compare: (from: string, to: string) => Promise<TreeDifference[]>;
}

type Edit = [path: string[], entry: TreeEntry | null];

/** Reads and edits trees one folder at a time, so that the cost does not depend on the repository's size. */
export function openTrees(where: GitOptions, write: ObjectWriter = writerThroughGit(where)): Trees {
  // Every landing makes new versions of its folders, and a wide one takes some hundred kB.
  const entriesOf = memoise({ size: 24 }, (treeish: string) => readTree(where, treeish));
  const blobOf = memoise({ size: 16 }, async (id: string) => (await readObject(where, id)).content);
  const writeTree = (entries: TreeEntries): Promise<string> => write('tree', encodeTree(entries));

  async function entryAt(treeish: string, [name = '', ...rest]: string[]): Promise<TreeEntry | undefined> {
    // Thousands of answers from memory would otherwise keep every timer waiting, the heartbeat's among them.
    await setImmediate();
    const entry = (await entriesOf(treeish)).get(name);
    if (rest.length === 0) return entry;
    return entry?.mode === MODE.folder ? entryAt(entry.id, rest) : undefined;
  }

  async function edited(treeish: string | undefined, edits: Edit[]): Promise<TreeEntries> {
    const entries = new Map(treeish ? await entriesOf(treeish) : []);
    const below = new Map<string, Edit[]>();
    for (const [[name = '', ...rest], entry] of edits) {
      if (rest.length > 0) {
        const inner = below.get(name) ?? [];
        inner.push([rest, entry]);
        below.set(name, inner);
      } else if (entry) entries.set(name, entry);
      else entries.delete(name);
    }
    for (const [name, inner] of below) {
      const old = entries.get(name);
      const folder = await edited(old?.mode === MODE.folder ? old.id : undefined, inner);
      if (folder.size > 0) entries.set(name, { mode: MODE.folder, id: await writeTree(folder) });
      else if (old?.mode === MODE.folder) entries.delete(name);
    }
    return entries;
  }

  async function fileEntry(treeish: string, path: string[], content: Buffer): Promise<TreeEntry> {
    const mode = (await entryAt(treeish, path))?.mode === MODE.program ? MODE.program : MODE.file;
    return { mode, id: await write('blob', content) };
  }

  return {
    compare: (from, to) => compareTrees(entriesOf, from, to),

    async readFile(treeish, path) {
      const entry = await entryAt(treeish, segments(path));
      if (!entry || entry.mode === MODE.folder || entry.mode === MODE.submodule) return undefined;
      return Buffer.from(await blobOf(entry.id));
    },

    async overlay(treeish, files) {
      const edits: Edit[] = [];
      for (const [path, content] of files)
        edits.push([segments(path), content && (await fileEntry(treeish, segments(path), content))]);
      return writeTree(await edited(treeish, edits));
    },

    async restore(treeish, source, paths) {
      const edits: Edit[] = [];
      for (const path of paths.map(segments)) edits.push([path, (await entryAt(source, path)) ?? null]);
      return writeTree(await edited(treeish, edits));
    },
  };
}

function segments(path: string): string[] {
  return toTreeName(path).split('/');
}
