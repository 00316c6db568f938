// Paths and host names change, so a repository is known by an id in its git folder.
// `status` loads this, so it keeps clear of zod and execa.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { hasCode, readText, writeAtomically } from './files.ts';

/** One of a repository's worktrees, and the git folder that they all share. */
export interface UserCheckout {
  root: string;
  gitDir: string;
}

/** Which repository it is, and where it was last seen. */
export interface RepositoryIdentity {
  id: string;
  gitDir: string;
}

/** The checkout that holds this folder, if any does. */
export async function locateCheckout(dir: string): Promise<UserCheckout | undefined> {
  const answer = await askGit(
    dir,
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
  );
  const [root, gitDir] = answer?.split('\n') ?? [];
  return root && gitDir ? { root, gitDir } : undefined;
}

export async function readRepositoryId(gitDir: string): Promise<string | undefined> {
  return (await readText(idFile(gitDir)))?.trim() || undefined;
}

export async function assignRepositoryId(gitDir: string): Promise<string> {
  const id = randomUUID();
  await writeAtomically(idFile(gitDir), `${id}\n`, { flush: true });
  return id;
}

/** Whether the repository is still where it was last seen. Another may have taken its place. */
export async function isInPlace({ id, gitDir }: RepositoryIdentity): Promise<boolean> {
  return (await readRepositoryId(gitDir)) === id;
}

/** Names the project, in whichever home, that last started a run on this branch. */
export function lastProjectFile(gitDir: string, branch: string): string {
  return path.join(gitDir, 'tidemill', 'projects', encodeURIComponent(branch));
}

/** Gives nothing if git says no, and throws only if it is not installed. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  // A caller inside a git hook has these set, and they would redirect the question.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };
  try {
    return (await promisify(execFile)('git', args, { cwd, env })).stdout.replace(/\n$/, '');
  } catch (error) {
    if (hasCode(error, 'ENOENT') && existsSync(cwd)) throw error;
    return undefined;
  }
}

function idFile(gitDir: string): string {
  return path.join(gitDir, 'tidemill', 'id');
}
