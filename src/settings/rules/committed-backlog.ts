import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { type FileTree, type BacklogRequest, loadBacklog } from '../../backlog/index.ts';
import type { Backlog } from '../../domain/story.ts';
import { git, gitBytes, gitList } from '../../repository/git/git.ts';
import { isWithin, resolveLinks } from '../../system/files.ts';
import { decodeText, refuseLargeFile } from '../../system/text-file.ts';

interface Entry {
  kind: 'file' | 'folder' | 'link';
  id: string;
  bytes: number;
}

const MAX_LINKS = 40;

/** The backlog as a checkout of this commit would have it, or undefined if the commit has no such file. */
export async function loadCommittedBacklog(
  root: string,
  commit: string,
  choice: Omit<BacklogRequest, 'root' | 'files'>,
): Promise<Backlog | undefined> {
  const realRoot = await realpath(root);
  const tree = await git(['rev-parse', '--verify', '--end-of-options', `${commit}^{tree}`], { cwd: root });
  const files = filesOfTree(realRoot, tree);
  const named = path.resolve(realRoot, choice.file);
  // An absolute path may reach the repository through a link.
  const file = await files.realPath(isWithin(realRoot, named) ? named : resolveLinks(named));
  return file === undefined ? undefined : loadBacklog({ ...choice, root: realRoot, file, files });
}

/** The tree, as if it were checked out at `root`. Nothing outside it exists, and nothing in a submodule. */
function filesOfTree(root: string, tree: string): FileTree {
  const listings = new Map<string, Promise<Map<string, Entry>>>();
  const listingOf = (id: string): Promise<Map<string, Entry>> => {
    const listing = listings.get(id) ?? listTree(root, id);
    listings.set(id, listing);
    return listing;
  };

  async function find(place: string, links = 0): Promise<(Entry & { place: string }) | undefined> {
    if (!isWithin(root, place) || links > MAX_LINKS) return undefined;
    const names = path.relative(root, place).split(path.sep).filter(Boolean);
    let found: Entry & { place: string } = { kind: 'folder', id: tree, bytes: 0, place: root };
    for (const [index, name] of names.entries()) {
      const entry: Entry | undefined =
        found.kind === 'folder' ? (await listingOf(found.id)).get(name) : undefined;
      if (!entry) return undefined;
      if (entry.kind === 'link') {
        const target = await git(['cat-file', 'blob', entry.id], { cwd: root });
        return find(path.resolve(found.place, target, ...names.slice(index + 1)), links + 1);
      }
      found = { ...entry, place: path.join(found.place, name) };
    }
    return found;
  }

  return {
    realPath: async (place) => (await find(place))?.place,
    isFolder: async (place) => (await find(place))?.kind === 'folder',
    async entries(folder) {
      const found = await find(folder);
      const listing = found?.kind === 'folder' ? await listingOf(found.id) : [];
      return [...listing].map(([name, { kind }]) => ({ name, isFolder: kind === 'folder' }));
    },
    async readText(file, name, maxBytes) {
      const found = await find(file);
      if (found?.kind !== 'file') return undefined;
      refuseLargeFile(name, found.bytes, maxBytes);
      // What is committed may be encrypted, a pointer, or in another encoding than its checkout.
      const args = ['cat-file', '--filters', `--path=${path.relative(root, found.place)}`, found.id];
      const { stdout } = await gitBytes(args, { cwd: root });
      refuseLargeFile(name, stdout.length, maxBytes);
      return decodeText(stdout, name);
    },
  };
}

async function listTree(root: string, id: string): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (const row of await gitList(['ls-tree', '-z', '--long', '--full-tree', id], { cwd: root })) {
    const [, mode, type, id = '', bytes, name] = /^(\d+) (blob|tree) (\w+) +(\S+)\t(.+)$/s.exec(row) ?? [];
    const kind = type === 'tree' ? 'folder' : mode === '120000' ? 'link' : 'file';
    if (name) entries.set(name, { kind, id, bytes: Number(bytes) || 0 });
  }
  return entries;
}
