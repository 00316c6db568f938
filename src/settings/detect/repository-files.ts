import { readFileSync } from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../domain/text.ts';
import { git } from '../../repository/git/git.ts';
import { isMapping } from '../values.ts';
import type { Commands } from './ecosystems.ts';

/** What a repository shows of itself. Looking runs none of its code. */
export interface RepositoryFiles {
  /** Whether a file that git does not ignore has this path, or one that matches. */
  has: (file: string | RegExp) => boolean;
  files: string[];
  /** Empty for a file that is missing or unreadable. */
  read: (file: string) => string;
}

export async function filesOfRepository(root: string): Promise<RepositoryFiles> {
  const listing = await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  const files = listing.split('\0').filter((file) => file && !/(^|\/)(node_modules|\.venv)\//.test(file));
  return repositoryFilesOf(
    files,
    (file) => attempt(() => readFileSync(path.resolve(root, file), 'utf8').replace(/^\uFEFF|\r/g, '')) ?? '',
  );
}

export function filesOfFolder(repo: RepositoryFiles, folder: string): RepositoryFiles {
  if (folder === '.') return repo;
  const { files, read } = repo;
  const own = files.flatMap((file) => (file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : []));
  return repositoryFilesOf(own, (file) => read(`${folder}/${file}`));
}

/** The same commands, for a shell that starts in the repository's root. `forFiles` would be given the wrong paths. */
export function inFolder(folder: string, { setup, test, compile }: Commands): Commands {
  const inside = (command: string): string => commandIn(folder, command);
  return {
    setup: setup.map(inside),
    test: test && inside(test),
    forFiles: undefined,
    compile: compile && inside(compile),
  };
}

export function commandIn(folder: string, command: string): string {
  return folder === '.' ? command : `cd ${folderWord(folder)} && ${command}`;
}

export function folderWord(folder: string): string {
  return /^[\w@][\w@./-]*$/.test(folder) ? folder : shellQuoted(`./${folder}`);
}

function repositoryFilesOf(files: string[], read: RepositoryFiles['read']): RepositoryFiles {
  const has: RepositoryFiles['has'] = (wanted) =>
    files.some((file) => (typeof wanted === 'string' ? file === wanted : wanted.test(file)));
  return { files, has, read };
}

/** A manifest that does not parse tells us nothing, and is not ours to complain about. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The value under these keys of a parsed manifest, whatever shape it turns out to have. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((held, key) => (isMapping(held) ? held[key] : undefined), value);
}
