import type { Author } from './commit-identity.ts';
import { git, gitBytes, type GitOptions, lines } from './git.ts';

export interface LoggedCommit {
  id: string;
  parents: string[];
  author: Author;
  committedAt: string;
  message: string;
}

const FORMAT = ['--no-commit-header', '--date=raw', '--format=%x00%H%n%P%n%an%n%ae%n@%ad%n@%cd%n%B'];

/** Oldest first. `revisions` are commits, with `^` before those whose history is to be left out. */
export async function log(
  where: GitOptions,
  revisions: string[],
  options: string[] = [],
): Promise<LoggedCommit[]> {
  const args = ['rev-list', '--topo-order', '--reverse', ...FORMAT, ...options, '--stdin'];
  const [, ...entries] = (await git(args, { ...where, input: lines(revisions) })).split('\0');
  return entries.map((entry) => {
    const [id = '', parents = '', name = '', email = '', date = '', committedAt = '', ...message] =
      entry.split('\n');
    return {
      id,
      parents: parents.split(' ').filter(Boolean),
      author: { name, email, date },
      committedAt,
      message: `${message.join('\n').trimEnd()}\n`,
    };
  });
}

export function commitIds(commits: LoggedCommit[]): string[] {
  return commits.map(({ id }) => id);
}

/** Those of these commits that exist. */
export async function lookUp(where: GitOptions, ids: string[]): Promise<LoggedCommit[]> {
  return ids.length > 0 ? log(where, ids, ['--no-walk', '--ignore-missing']) : [];
}

export async function isAncestor(where: GitOptions, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  const { code } = await gitBytes(['merge-base', '--is-ancestor', ancestor, commit], {
    ...where,
    allow: [1],
  });
  return code === 0;
}
