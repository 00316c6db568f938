import { readdir, realpath, stat } from 'node:fs/promises';
import { readTextFile } from '../system/text-file.ts';

/** The files that a backlog is read from, by absolute path: those on the disk, or those of a commit. */
export interface FileTree {
  /** With every link followed. Undefined for a path that leads nowhere. */
  realPath(place: string): Promise<string | undefined>;
  isFolder(place: string): Promise<boolean>;
  /** Empty for anything but a folder. A link is not a folder here. */
  entries(folder: string): Promise<{ name: string; isFolder: boolean }[]>;
  /** Undefined if there is no such file. Faults call it `name`. */
  readText(file: string, name: string, maxBytes: number): Promise<string | undefined>;
}

export const DISK: FileTree = {
  realPath: (place) => realpath(place).catch(() => undefined),
  isFolder: async (place) => (await stat(place).catch(() => undefined))?.isDirectory() ?? false,
  entries: async (folder) =>
    (await readdir(folder, { withFileTypes: true }).catch(() => [])).map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory(),
    })),
  readText: readTextFile,
};
