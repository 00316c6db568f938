import { readFileSync } from 'node:fs';
import path from 'node:path';
import { git } from '../../git/git.ts';
import { isMapping } from '../values.ts';

/** What a repository shows of itself. Looking runs none of its code. */
export interface Survey {
  /** Whether a file that git does not ignore has this path, or one that matches. */
  has: (file: string | RegExp) => boolean;
  files: string[];
  /** Empty for a file that is missing or unreadable. */
  read: (file: string) => string;
}

export async function surveyRepository(root: string): Promise<Survey> {
  const listing = await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  const files = listing.split('\0').filter((file) => file && !/(^|\/)(node_modules|\.venv)\//.test(file));
  return surveyOf(
    files,
    (file) => attempt(() => readFileSync(path.resolve(root, file), 'utf8').replace(/^\uFEFF|\r/g, '')) ?? '',
  );
}

export function surveyFolder({ files, read }: Survey, folder: string): Survey {
  const own = files.flatMap((file) => (file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : []));
  return surveyOf(own, (file) => read(`${folder}/${file}`));
}

function surveyOf(files: string[], read: Survey['read']): Survey {
  const has: Survey['has'] = (wanted) =>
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
