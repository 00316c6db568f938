import { git, gitBytes, lines, type GitOptions } from './git.ts';
import type { Author } from './identity.ts';

export interface LoggedCommit {
  id: string;
  parents: string[];
  author: Author;
  message: string;
}

const FORMAT = '--format=%x00%H%n%P%n%an%n%ae%n@%ad%n%B';

/** Oldest first. `revisions` are commits, with `^` before those whose history is to be left out. */
export async function log(
  where: GitOptions,
  revisions: string[],
  options: string[] = [],
): Promise<LoggedCommit[]> {
  const args = [
    'rev-list',
    '--topo-order',
    '--reverse',
    '--no-commit-header',
    '--date=raw',
    FORMAT,
    ...options,
    '--stdin',
  ];
  const [, ...entries] = (await git(args, { ...where, input: lines(revisions) })).split('\0');
  return entries.map((entry) => {
    const [id = '', parents = '', name = '', email = '', date = '', ...message] = entry.split('\n');
    return {
      id,
      parents: parents.split(' ').filter(Boolean),
      author: { name, email, date },
      message: `${message.join('\n').trimEnd()}\n`,
    };
  });
}

/** Those of these commits that exist. */
export async function lookUp(where: GitOptions, ids: string[]): Promise<LoggedCommit[]> {
  return ids.length > 0 ? log(where, ids, ['--no-walk', '--ignore-missing']) : [];
}

export async function isAncestor(where: GitOptions, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  return (
    (await gitBytes(['merge-base', '--is-ancestor', ancestor, commit], { ...where, allow: [1] })).code === 0
  );
}
