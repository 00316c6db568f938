import { projectFolderAround } from '../system/home-layout.ts';

/** A person who has taken a story over is in one of Tidemill's worktrees, and means the repository that it is of. */
export async function ownCheckout(dir: string): Promise<string> {
  const folder = process.env.TIDEMILL_JOB === undefined ? projectFolderAround(dir) : undefined;
  if (!folder) return dir;
  const { readProject } = await import('../system/projects.ts');
  return (await readProject(folder))?.root ?? dir;
}
