// `status` loads this, so it keeps clear of zod and execa.
import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Refusal } from '../../domain/refusal.ts';
import { branchesOf } from '../../settings/rules/branches.ts';
import { NO_GIT, notARepository } from '../../settings/rules/collect-faults.ts';
import { hasCode } from '../../system/files.ts';
import { type Project, projectOf, rulesFolder } from '../../system/home-layout.ts';
import { listProjects, openHome } from '../../system/home.ts';

/** A folder of the repository, or a project that an earlier answer named. */
export type Where = string | Project;

/** The project that a command means: the current base's, unless only another of this repository has run. */
export async function findProject(dir: Where): Promise<Project> {
  if (typeof dir !== 'string') return dir;
  const root = await askGit(dir, 'rev-parse', '--show-toplevel');
  if (!root) throw new Refusal(notARepository(path.resolve(dir)));
  const home = await openHome();
  const known = (await listProjects(home)).filter((project) => project.root === root);
  const [latest, ...others] = known.toSorted((a, b) => lastPinned(b) - lastPinned(a));
  if (latest && others.length === 0) return latest;

  // The schema takes longer to load than all the rest of `status`, which usually has returned by now.
  const { basics } = await (await import('../../settings/index.ts')).readSettings(root);
  const head = await askGit(dir, 'symbolic-ref', '--quiet', 'HEAD');
  const branch = branchesOf(basics, head?.replace(/^refs\/heads\//, ''))?.branch ?? basics.branch;
  return (
    known.find((project) => project.branch === branch) ?? latest ?? projectOf(home, root, branch ?? 'HEAD')
  );
}

/** Every run saves its rules as it starts. */
function lastPinned(project: Project): number {
  return statSync(rulesFolder(project), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  // A caller inside a git hook has these set, and they would redirect the question.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };
  try {
    return (await promisify(execFile)('git', args, { cwd, env })).stdout.replace(/\n$/, '');
  } catch (error) {
    if (hasCode(error, 'ENOENT') && existsSync(cwd)) throw new Refusal(NO_GIT);
    return undefined;
  }
}
