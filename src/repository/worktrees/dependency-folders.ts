import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';

const BY_NAME = /(^|\/)(node_modules|bower_components|\.pnpm-store|\.tox|vendor\/bundle)$/;
/** Files that a tool leaves at the top of the folder that it fills, whatever that is called. */
const MARKERS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG']);
export const IN_TEST_DATA = /(^|\/)(_*fixtures?_*|test[_-]?data)\//;

/** The outermost folders in which a package manager, and no person, has made these new files. */
export function dependencyFoldersAmong(files: string[]): Set<string> {
  const marked = new Set(
    files.filter((file) => MARKERS.has(path.posix.basename(file))).map((file) => path.posix.dirname(file)),
  );
  const isDependencies = (folder: string): boolean => marked.has(folder) || BY_NAME.test(folder);
  const folders = new Set(files.flatMap((file) => parentsOf(file).find(isDependencies) ?? []));
  return new Set([...folders].filter((folder) => !IN_TEST_DATA.test(folder)));
}
