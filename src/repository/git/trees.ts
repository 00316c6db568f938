import { setImmediate } from 'node:timers/promises';
import { encodeNames } from '../../system/file-names.ts';
import { git, gitBytes, type GitOptions } from './git.ts';
import { memoise } from './object-cache.ts';
import type { Commits } from './types.ts';

interface TreeEntry {
  mode: string;
  type: string;
  id: string;
}

type Edit = [path: string[], entry: TreeEntry | null];

const EXECUTABLE = '100755';

/** Reads and edits trees one folder at a time, so that the cost does not depend on the repository's size. */
export function openTrees(where: GitOptions): Pick<Commits, 'readFile' | 'overlay' | 'restore'> {
  const entriesOf = memoise({ size: 128 }, (treeish: string) => readTree(where, treeish));
  const blobOf = memoise(
    { size: 16 },
    async (id: string) => (await gitBytes(['cat-file', 'blob', id], where)).stdout,
  );

  async function entryAt(treeish: string, [name = '', ...rest]: string[]): Promise<TreeEntry | undefined> {
    // Thousands of answers from memory would otherwise keep every timer waiting, the heartbeat's among them.
    await setImmediate();
    const entry = (await entriesOf(treeish)).get(name);
    if (rest.length === 0) return entry;
    return entry?.type === 'tree' ? entryAt(entry.id, rest) : undefined;
  }

  async function edited(treeish: string | undefined, edits: Edit[]): Promise<Map<string, TreeEntry>> {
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
      const folder = await edited(old?.type === 'tree' ? old.id : undefined, inner);
      if (folder.size > 0)
        entries.set(name, { mode: '040000', type: 'tree', id: await writeTree(where, folder) });
      else if (old?.type === 'tree') entries.delete(name);
    }
    return entries;
  }

  async function fileEntry(treeish: string, path: string[], content: Buffer): Promise<TreeEntry> {
    const id = await git(['hash-object', '-w', '--stdin'], { ...where, input: content });
    const mode = (await entryAt(treeish, path))?.mode === EXECUTABLE ? EXECUTABLE : '100644';
    return { mode, type: 'blob', id };
  }

  return {
    async readFile(treeish, path) {
      const entry = await entryAt(treeish, segments(path));
      return entry?.type === 'blob' ? Buffer.from(await blobOf(entry.id)) : undefined;
    },
    async overlay(treeish, files) {
      const edits: Edit[] = [];
      for (const [path, content] of files)
        edits.push([segments(path), content && (await fileEntry(treeish, segments(path), content))]);
      return writeTree(where, await edited(treeish, edits));
    },
    async restore(treeish, source, paths) {
      const edits: Edit[] = [];
      for (const path of paths.map(segments)) edits.push([path, (await entryAt(source, path)) ?? null]);
      return writeTree(where, await edited(treeish, edits));
    },
  };
}

// Names are held as latin1, a character to a byte, so that those that are not UTF-8 come through unchanged.
function segments(path: string): string[] {
  return Buffer.from(encodeNames(path)).toString('latin1').split('/');
}

async function readTree(where: GitOptions, treeish: string): Promise<Map<string, TreeEntry>> {
  const { stdout } = await gitBytes(['ls-tree', '-z', '--full-tree', treeish], where);
  const rows = stdout.toString('latin1').matchAll(/(\d+) (\w+) (\w+)\t([^\0]+)\0/g);
  return new Map([...rows].map(([, mode = '', type = '', id = '', name = '']) => [name, { mode, type, id }]));
}

function writeTree(where: GitOptions, entries: Map<string, TreeEntry>): Promise<string> {
  const rows = [...entries].map(([name, { mode, type, id }]) => `${mode} ${type} ${id}\t${name}\0`);
  return git(['mktree', '-z', '--missing'], { ...where, input: Buffer.from(rows.join(''), 'latin1') });
}
