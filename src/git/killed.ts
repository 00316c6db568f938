import { GitError } from './git.ts';

/** Whether git was ended by a signal, so that its failure says nothing about the repository. */
export function wasGitKilled(error: unknown): boolean {
  return error instanceof GitError && error.message.includes('Command was killed with SIG');
}
