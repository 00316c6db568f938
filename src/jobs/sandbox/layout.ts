import path from 'node:path';

/** Holds the job's home and its agent's folders. It goes when the job does. */
export function privateFolder(job: string): string {
  return path.join(job, 'sandbox');
}

/** What the jobs of a worktree have as `/tmp`. */
export function temporaryFolder(store: string): string {
  return path.join(store, 'tmp');
}
