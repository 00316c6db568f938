// Finds the files that the globs in the settings name.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { folderEntries, isWithin, resolveLinks, unlessMissing } from '../../system/files.ts';

/** Matches the paths that the globs name, and everything inside a folder that they name. */
export function matcherOf(globs: string[]): (file: string) => boolean {
  const patterns = globs.map(tidy).flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (file) => matches(file);
}

/** The files and links below `root` that the globs match, as sorted relative paths. */
export async function findFiles(root: string, globs: string[]): Promise<string[]> {
  const found = await Promise.all(globs.map((glob) => search(root, tidy(glob))));
  return [...new Set(found.flat())].sort();
}

/** What a job has written. A link that it made must not lead Tidemill to what the job itself could not read. */
export async function findOwnFiles(root: string, globs: string[]): Promise<string[]> {
  const real = resolveLinks(root);
  return (await findFiles(root, globs)).filter((file) => isWithin(real, resolveLinks(path.join(root, file))));
}

async function search(root: string, glob: string): Promise<string[]> {
  if (glob.split('/').includes('..')) return [];
  const matches = matcherOf([glob]);
  const depth = glob.includes('**') ? Infinity : glob.split('/').length;
  const mayHoldMatches = (folder: string, name: string): boolean =>
    matches(folder) || (folder.split('/').length < depth && (name !== 'node_modules' || glob.includes(name)));

  async function walk(folder: string): Promise<string[]> {
    const entries = (await folderEntries(path.join(root, folder))).filter(({ name }) => name !== '.git');
    const found = entries.map(async (entry) => {
      const file = path.posix.join(folder, entry.name);
      if (entry.isDirectory()) return mayHoldMatches(file, entry.name) ? walk(file) : [];
      return (entry.isFile() || entry.isSymbolicLink()) && matches(file) ? [file] : [];
    });
    return (await Promise.all(found)).flat();
  }

  const { base } = picomatch.scan(glob, { unescape: true });
  const start = await unlessMissing(stat(path.join(root, base)));
  return start?.isFile() && matches(base) ? [base] : walk(base);
}

function tidy(glob: string): string {
  return glob.replace(/^\.?\/+|\/+$/g, '');
}
