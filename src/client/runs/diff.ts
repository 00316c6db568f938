import path from 'node:path';
import type { StepRecord } from '../../domain/evidence.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { git, GitError } from '../../repository/git/git.ts';
import { repositoryFolder } from '../../system/home-layout.ts';
import type { Status } from './read-status.ts';

type Span = Pick<StepRecord, 'repository' | 'base' | 'commit'>;

/** `git diff` of a step's change, or undefined if `clean` has removed its commits. */
export async function readDiff(
  { project, rules }: Status,
  span: Span,
  flags: string[],
): Promise<string | undefined> {
  const root = span.repository === HOME_REPOSITORY ? undefined : rules?.repositories[span.repository]?.root;
  const gitDir = path.join(repositoryFolder(project, root), 'clone.git');
  const args = ['--git-dir', gitDir, 'diff', '--no-color', '--no-ext-diff', '--no-textconv', ...flags];
  try {
    return await git([...args, span.base, span.commit, '--'], { cwd: project.folder });
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}
