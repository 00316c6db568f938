import path from 'node:path';
import type { StepRecord } from '../../domain/evidence.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { git, GitError } from '../../repository/git/git.ts';
import { repositoryFolder } from '../../system/home-layout.ts';
import type { Status } from './read-status.ts';

type Span = Pick<StepRecord, 'repository' | 'base' | 'commit'>;

/** `git diff` of a step's change, or undefined if `clean` has removed its commits. */
export function readDiff(
  { project, rules }: Status,
  span: Span,
  flags: string[],
): Promise<string | undefined> {
  const root = span.repository === HOME_REPOSITORY ? undefined : rules?.repositories[span.repository]?.root;
  const gitDir = path.join(repositoryFolder(project, root), 'clone.git');
  return diffIn(project.folder, ['--git-dir', gitDir], [...flags, span.base, span.commit]);
}

/** `git diff` of a commit that has landed, read in the user's repository. */
export function readLandedDiff(
  { project, rules }: Status,
  repository: string,
  commit: string,
  flags: string[],
): Promise<string | undefined> {
  const root = repository === HOME_REPOSITORY ? undefined : rules?.repositories[repository]?.root;
  return diffIn(root ?? project.root, [], [...flags, `${commit}^`, commit]);
}

async function diffIn(cwd: string, options: string[], args: string[]): Promise<string | undefined> {
  try {
    return await git([...options, 'diff', '--no-color', '--no-ext-diff', '--no-textconv', ...args, '--'], {
      cwd,
    });
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}
