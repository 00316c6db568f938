// Which of a home's projects belong to a repository, from whichever of its worktrees and wherever it has moved.
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { withLock } from './file-lock.ts';
import { readJson, writeJson } from './files.ts';
import { type Project, projectOf, rulesFolder } from './home-layout.ts';
import { listProjectFolders } from './home.ts';
import { listLinkedWorktrees } from './linked-worktrees.ts';
import {
  assignRepositoryId,
  isInPlace,
  locateCheckout,
  readRepositoryId,
  type RepositoryIdentity,
  type UserCheckout,
} from './repository-id.ts';

/** The repository's projects, as the home has them. It notes a move, which is how their workers learn of it. */
export async function projectsOf(home: string, checkout: UserCheckout): Promise<Project[]> {
  return ownAmong(await listProjects(home), checkout);
}

/** The repository's project for this branch, seen from this checkout. It is a new one if the home has none. */
export async function projectFor(home: string, checkout: UserCheckout, branch: string): Promise<Project> {
  const all = await listProjects(home);
  const known = (await ownAmong(all, checkout)).find((project) => project.branch === branch);
  if (known) return seenFrom(known, checkout.root);
  // All of a repository's worktrees come to the same name, also when they start their first runs at once.
  const { gitDir } = checkout;
  const place = path.basename(gitDir) === '.git' ? path.dirname(gitDir) : gitDir;
  for (let namesakes = 0; ; namesakes++) {
    const project = projectOf(home, place, branch, namesakes);
    if (!all.some(({ folder }) => folder === project.folder)) return seenFrom(project, checkout.root);
  }
}

export function seenFrom(project: Project, root: string): Project {
  return root === project.root ? project : { ...project, root, firstRoot: project.firstRoot ?? project.root };
}

/** Ties the project to its repository, which gets an id if it has none, or only that of the one it was copied from. */
export function rememberProject(project: Project): Promise<Project & { repository: RepositoryIdentity }> {
  return withLock(path.join(project.home, 'projects-lock'), async () => {
    const checkout = await locateCheckout(project.root);
    if (!checkout) throw new Error(`${project.root} is not a git checkout`);
    const { gitDir } = checkout;
    const id = (await ownId(await listProjects(project.home), gitDir)) ?? (await assignRepositoryId(gitDir));
    return saveProject({ ...project, repository: { id, gitDir } });
  });
}

export function readProject(folder: string): Promise<Project | undefined> {
  return readJson<Project>(projectFile(folder));
}

async function listProjects(home: string): Promise<Project[]> {
  const projects = await Promise.all((await listProjectFolders(home)).map(readProject));
  return projects.filter((project) => project !== undefined);
}

/** The one that started a run last comes first. The first release made a project for each worktree and host name. */
async function ownAmong(all: Project[], checkout: UserCheckout): Promise<Project[]> {
  const [id, roots] = await Promise.all([ownId(all, checkout.gitDir), worktreesOf(checkout)]);
  const own = all.filter(({ repository, root }) =>
    repository ? repository.id === id : roots.includes(root),
  );
  const followed = await Promise.all(own.map((project) => followMove(project, checkout)));
  return followed.sort((a, b) => lastPinned(b) - lastPinned(a));
}

/** A copy has its original's id. Unlike a repository that was moved, the original is still in its place. */
async function ownId(projects: Project[], gitDir: string): Promise<string | undefined> {
  const id = await readRepositoryId(gitDir);
  for (const { repository } of projects) {
    const isElsewhere = repository && repository.id === id && repository.gitDir !== gitDir;
    if (isElsewhere && (await isInPlace(repository)) && !isSameFolder(repository.gitDir, gitDir))
      return undefined;
  }
  return id;
}

async function followMove(project: Project, { root, gitDir }: UserCheckout): Promise<Project> {
  const { repository } = project;
  if (!repository || (repository.gitDir === gitDir && existsSync(path.join(project.root, '.git'))))
    return project;
  return saveProject({ ...seenFrom(project, root), repository: { ...repository, gitDir } });
}

async function worktreesOf({ root, gitDir }: UserCheckout): Promise<string[]> {
  const linked = (await listLinkedWorktrees(gitDir)).map((worktree) => worktree.root);
  return [root, ...(path.basename(gitDir) === '.git' ? [path.dirname(gitDir)] : []), ...linked];
}

/** Every run saves its rules as it starts. */
function lastPinned(project: Project): number {
  return statSync(rulesFolder(project), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** A move may leave a link behind. */
function isSameFolder(one: string, other: string): boolean {
  return realpathSync.native(one) === realpathSync.native(other);
}

async function saveProject<Saved extends Project>(project: Saved): Promise<Saved> {
  await writeJson(projectFile(project.folder), project);
  return project;
}

function projectFile(folder: string): string {
  return path.join(folder, 'project.json');
}
