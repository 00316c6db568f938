// `status` loads this, so it keeps clear of zod and execa.
import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Refusal } from '../domain/refusal.ts';
import { hasCode } from '../home/files.ts';
import { type Project, projectOf, rulesFolder } from '../home/layout.ts';
import { listProjects, openHome } from '../services/home.ts';
import { peekSettings } from '../settings/peek.ts';
import { branchesOf } from './branches.ts';
import { NO_GIT, notARepository } from './faults.ts';

/** The project that a command means: the current base's, unless only another of this repository has run. */
export async function findProject(dir: string): Promise<Project> {
  const [root, head] = await Promise.all([
    askGit(dir, 'rev-parse', '--show-toplevel'),
    askGit(dir, 'symbolic-ref', '--quiet', 'HEAD'),
  ]);
  if (!root) throw new Refusal(notARepository(path.resolve(dir)));
  const [home, settings] = await Promise.all([openHome(), peekSettings(root)]);
  const branch = branchesOf(settings, head?.replace(/^refs\/heads\//, ''))?.branch ?? settings.branch;
  const known = (await listProjects(home)).filter((project) => project.root === root);
  const [latest] = known.toSorted((a, b) => lastPinned(b) - lastPinned(a));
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
