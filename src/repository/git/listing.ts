// All the files of a commit. A listing takes its unchanged folders from the last one, so only the first reads them all.
import QuickLRU from 'quick-lru';
import { inGitDir } from './git.ts';
import { memoise } from './object-cache.ts';
import { readObject } from './objects.ts';
import { fromTreeName, MODE, readTree } from './tree-format.ts';

export interface TrackedFile {
  path: string;
  /** The commit, for a submodule. */
  blob: string;
  mode: string;
}

/** Listings share it, so it must not be changed. */
export interface TrackedFolder {
  tree: string;
  /** Empty, or with a slash at its end. */
  path: string;
  /** What lies directly in it, by name. A submodule counts as a file. */
  files: ReadonlyMap<string, TrackedFile>;
  folders: ReadonlyMap<string, TrackedFolder>;
  /** At any depth, in git's order. */
  allFiles: readonly TrackedFile[];
}

const treeOf = memoise(
  { size: 256 },
  async (treeish: string, gitDir: string) => (await readObject(inGitDir(gitDir), `${treeish}^{tree}`)).id,
);
const lastListings = new QuickLRU<string, TrackedFolder>({ maxSize: 32 });

export async function listTree(gitDir: string, treeish: string): Promise<TrackedFolder> {
  const listing = await listSubtree(gitDir, await treeOf(treeish, gitDir), '', lastListings.get(gitDir));
  lastListings.set(gitDir, listing);
  return listing;
}

export function trackedFileAt(root: TrackedFolder, path: string): TrackedFile | undefined {
  const parents = path.split('/');
  const name = parents.pop() ?? '';
  return parents
    .reduce<TrackedFolder | undefined>((folder, each) => folder?.folders.get(each), root)
    ?.files.get(name);
}

async function listSubtree(
  gitDir: string,
  tree: string,
  path: string,
  earlier: TrackedFolder | undefined,
): Promise<TrackedFolder> {
  if (earlier?.tree === tree) return earlier;
  const files = new Map<string, TrackedFile>();
  const folders = new Map<string, TrackedFolder>();
  const allFiles: TrackedFile[] = [];
  for (const [stored, { mode, id }] of await readTree(inGitDir(gitDir), tree)) {
    const name = fromTreeName(stored);
    if (mode === MODE.folder) {
      const folder = await listSubtree(gitDir, id, `${path}${name}/`, earlier?.folders.get(name));
      // No checkout has a folder for a tree without files.
      if (folder.allFiles.length > 0) folders.set(name, folder);
      for (const file of folder.allFiles) allFiles.push(file);
    } else {
      const file = { path: path + name, blob: id, mode };
      files.set(name, file);
      allFiles.push(file);
    }
  }
  return { tree, path, files, folders, allFiles };
}
