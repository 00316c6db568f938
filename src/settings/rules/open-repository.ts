import { AGENT_TOOL_FILES, agentKeyNames } from '../../agents/index.ts';
import { tickStory } from '../../backlog/index.ts';
import type { PinnedRepository, Rules } from '../../domain/rules.ts';
import { type FiledStory, HOME_REPOSITORY, type Tick } from '../../domain/story.ts';
import { commandEnvironment } from '../../jobs/environment.ts';
import { openRepository } from '../../repository/git/index.ts';
import type { Repository } from '../../repository/git/types.ts';
import { openWorktrees } from '../../repository/worktrees/index.ts';
import type { Worktrees } from '../../repository/worktrees/types.ts';
import { type Project, repositoryFolder } from '../../system/home-layout.ts';
import { serverAddresses } from '../../temporal/server.ts';
import { agentsOf } from '../index.ts';
import { isInRepository } from './backlog.ts';

/** One of a project's repositories, opened for work under its pinned rules. */
export interface OpenRepository extends PinnedRepository {
  name: string;
  project: Project;
  /** Its folder in the home. */
  folder: string;
  git: Repository;
  worktrees: Worktrees;
  /** For set-up, checks and hooks. */
  environment: Record<string, string>;
  /** The files that only Tidemill's ticks may change. */
  statusFiles: string[];
  tick: Tick<FiledStory>;
}

/** With no backlog, nothing is ticked. */
export async function openUnderRules(
  project: Project,
  rules: Pick<Rules, 'repositories'> & Partial<Rules>,
  name = HOME_REPOSITORY,
): Promise<OpenRepository> {
  const pinned = rules.repositories[name];
  if (!pinned) throw new Error(`This run has no repository ${name}`);
  const { root, branch, settings } = pinned;
  const backlog = name === HOME_REPOSITORY ? rules.backlog : undefined;
  const tick: Tick<FiledStory> = async (story, done, read) =>
    rules.ticks && story.backlog === backlog?.path
      ? tickStory({ backlog, story, done, read })
      : new Map<string, Buffer>();
  const statusFiles = backlog?.statusFiles.filter(isInRepository) ?? [];

  const folder = repositoryFolder(project, name === HOME_REPOSITORY ? undefined : root);
  const git = await openRepository(root, folder, branch);
  const withheld = agentKeyNames(agentsOf(settings), process.env);
  const environment = commandEnvironment({ checkout: root, withheld });
  const options = { home: project.home, folder, repository: git, settings, environment };
  const worktrees = openWorktrees({
    ...options,
    toolFiles: AGENT_TOOL_FILES,
    serverAddresses: () => serverAddresses(project.home),
  });
  return { ...pinned, name, project, folder, git, worktrees, environment, statusFiles, tick };
}
