import { type Project, repositoryFolder } from '../../system/home-layout.ts';
import { openRepository } from '../git/index.ts';
import type { Records } from '../git/types.ts';

/** For commands, which need neither a run nor settings to read them. */
export async function recordsOf(project: Project): Promise<Records> {
  const { root, branch } = project;
  return (await openRepository(root, repositoryFolder(project), branch)).records;
}
