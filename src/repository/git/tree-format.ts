// Git's tree objects. Names are held as latin1, a character to a byte, so that those that are not UTF-8 come through
// unchanged and sort as git sorts them.
import { decodeNames, encodeNames } from '../../system/file-names.ts';
import type { GitOptions } from './git.ts';
import { readObject } from './objects.ts';

export interface TreeEntry {
  mode: string;
  id: string;
}

/** By name, in git's order. */
export type TreeEntries = Map<string, TreeEntry>;

export const MODE = { file: '100644', program: '100755', folder: '40000', submodule: '160000' };

export async function readTree(where: GitOptions, treeish: string): Promise<TreeEntries> {
  const { id, content } = await readObject(where, `${treeish}^{tree}`);
  const entries: TreeEntries = new Map();
  for (let start = 0; start < content.length;) {
    const space = content.indexOf(0x20, start);
    const idStart = content.indexOf(0, space) + 1;
    if (space < 0 || idStart === 0) throw new Error(`The tree ${id} is malformed`);
    const mode = usualMode(content.toString('latin1', start, space));
    start = idStart + id.length / 2;
    entries.set(content.toString('latin1', space + 1, idStart - 1), {
      mode,
      id: content.toString('hex', idStart, start),
    });
  }
  return entries;
}

export function encodeTree(entries: TreeEntries): Buffer {
  const sorted = [...entries].sort((one, other) => (sortingName(...one) < sortingName(...other) ? -1 : 1));
  return Buffer.concat(
    sorted.flatMap(([name, { mode, id }]) => [
      Buffer.from(`${mode} ${name}\0`, 'latin1'),
      Buffer.from(id, 'hex'),
    ]),
  );
}

/** Git orders a folder as if its name ended in a slash. */
export function sortingName(name: string, { mode }: TreeEntry): string {
  return mode === MODE.folder ? `${name}/` : name;
}

export function toTreeName(path: string): string {
  return Buffer.from(encodeNames(path)).toString('latin1');
}

export function fromTreeName(name: string): string {
  return /[\x80-\xff]/.test(name) ? decodeNames(Buffer.from(name, 'latin1')) : name;
}

/** Old versions of git stored more permissions, and some tools pad a mode with a zero. */
function usualMode(stored: string): string {
  if (!stored.startsWith('100')) return stored.replace(/^0+/, '');
  return Number.parseInt(stored, 8) & 0o100 ? MODE.program : MODE.file;
}
