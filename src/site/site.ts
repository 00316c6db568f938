import { AGENT_TOOL_FILES, agentKeyNames } from '../agents/index.ts';
import { markStory } from '../backlog/index.ts';
import type { PinnedRepository, Rules } from '../domain/rules.ts';
import { HOME_REPOSITORY } from '../domain/story.ts';
import { openRepository } from '../git/index.ts';
import type { Repository, Tick } from '../git/repository.ts';
import { type Project, repositoryFolder } from '../home/layout.ts';
import { commandEnvironment } from '../jobs/environment.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { agentsOf } from '../settings/index.ts';
import { openWorktrees } from '../worktrees/index.ts';
import type { Worktrees } from '../worktrees/worktree.ts';

/** One of a run's repositories, opened for work under its pinned rules. */
export interface Site extends PinnedRepository {
  name: string;
  repository: Repository;
  worktrees: Worktrees;
  /** For set-up, checks and hooks. */
  environment: Record<string, string>;
  /** The files that only Tidemill's ticks may change. */
  statusFiles: string[];
}

export async function openSite(project: Project, rules: Rules, name = HOME_REPOSITORY): Promise<Site> {
  const pinned = rules.repositories[name];
  if (!pinned) throw new Error(`This run has no repository ${name}`);
  const { root, branch, settings } = pinned;
  const { backlog } = rules;
  const holdsBacklog = name === HOME_REPOSITORY;
  const tick: Tick = async (story, done, read) =>
    holdsBacklog && rules.ticks && story.backlog === backlog.path
      ? markStory({ backlog, story, done, read })
      : new Map<string, Buffer>();

  const folder = repositoryFolder(project, root);
  const repository = await openRepository({
    root,
    folder,
    branch,
    commitMessage: settings.commitMessage,
    tick,
  });
  const statusFiles = holdsBacklog ? backlog.statusFiles.filter((file) => !/^(\/|\.\.\/)/.test(file)) : [];
  return { ...pinned, name, repository, statusFiles, ...openWorkplace(project, pinned, repository) };
}

/** Where a repository's set-up, checks and hooks run, and what they see. */
export function openWorkplace(
  project: Project,
  { root, settings }: PinnedRepository,
  repository: Repository,
): Pick<Site, 'worktrees' | 'environment'> {
  const withheld = agentKeyNames(agentsOf(settings), process.env);
  const environment = commandEnvironment({ checkout: root, withheld });
  const worktrees = openWorktrees({
    home: project.home,
    folder: repositoryFolder(project, root),
    repository,
    settings,
    environment,
    secrets: secretsIn(process.env),
    droppings: AGENT_TOOL_FILES,
  });
  return { worktrees, environment };
}
