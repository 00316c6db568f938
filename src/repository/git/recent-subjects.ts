import { oneLine } from '../../domain/text.ts';
import { gitList, type GitOptions } from './git.ts';
import { MARKED } from './trace-landings.ts';

const SHOWN = 15;

/** The latest subjects that people wrote, newest first. Those of merges, reverts and stories say nothing of their style. */
export async function recentSubjects(where: GitOptions, commit: string): Promise<string[]> {
  const chosen = ['--no-merges', ...MARKED, '--invert-grep', `--max-count=${SHOWN}`];
  const subjects = await gitList(
    ['rev-list', '--no-commit-header', '--format=%s', ...chosen, commit, '--'],
    where,
  );
  return subjects.map((subject) => oneLine(subject));
}
