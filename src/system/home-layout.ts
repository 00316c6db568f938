import { hostname } from 'node:os';
import path from 'node:path';
import { safeName } from '../domain/text.ts';
import { digest } from './files.ts';
import type { RepositoryIdentity } from './repository-id.ts';

/** A repository and an integration branch. It has at most one live run, and one worker on this machine. */
export interface Project {
  home: string;
  /** The checkout that it is seen from. */
  root: string;
  /** The checkout that it was made for, if that is another. */
  firstRoot?: string;
  /** Absent until it has started a run. The first release stored none. */
  repository?: RepositoryIdentity;
  branch: string;
  /** The run's workflow id, which is why Temporal refuses a second run. */
  workflowId: string;
  folder: string;
}

/** Names a new project. `namesakes` counts the repositories that were at this path before. */
export function projectOf(home: string, root: string, branch: string, namesakes = 0): Project {
  const key = [hostname(), root, branch, ...(namesakes > 0 ? [namesakes] : [])].join('\0');
  const name = `${safeName(path.basename(root))}-${digest(key, 6)}`;
  const workflowId = `${name}:${branch}`;
  return { home, root, branch, workflowId, folder: path.join(home, 'projects', name) };
}

export function rulesFolder(project: Project): string {
  return path.join(project.folder, 'rules');
}

export function rulesFile(project: Project, rules: string): string {
  return path.join(rulesFolder(project), `${safeName(rules)}.json`);
}

/** Holds the private clone, its worktrees and its check results. `otherRoot` names one of the run's other repositories. */
export function repositoryFolder(project: Project, otherRoot?: string): string {
  return path.join(project.folder, 'repositories', digest(otherRoot ?? project.firstRoot ?? project.root, 8));
}

/** If this is in a project's worktree: that project's folder. */
export function projectFolderAround(dir: string): string | undefined {
  return /^(.*\/projects\/[^/]+)\/repositories\/[^/]+\/worktrees\/./.exec(dir)?.[1];
}

export function runsFolder(project: Project): string {
  return path.join(project.folder, 'runs');
}

export function runFolder(project: Project, epoch: string): string {
  return path.join(runsFolder(project), safeName(epoch));
}

/** The `RunView` of a run that has ended, which outlasts Temporal's retention. */
export function finalViewFile(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'receipt.json');
}

/** What statistics need of a run that has ended, which outlasts its steps. */
export function figuresFile(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'figures.json');
}

/** Names the Temporal server of a run that has not been closed. */
export function runServerFile(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'server.json');
}

/** Names the rules that an amendment has put in the place of those that the run started with. */
export function amendedRulesFile(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'rules.json');
}

/** A backlog that a command has read for a live run. */
export function pinnedBacklogFile(project: Project, epoch: string, id: string): string {
  return path.join(runFolder(project, epoch), 'backlogs', `${safeName(id)}.json`);
}

/** Holds a `FiledStory` for each story that the run added or read again. It overrides the pinned backlog. */
export function storiesFolder(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'stories');
}

/**
 * Holds a folder for each workflow: `story-<safe id>` (with `~2` and so on after a retry), `wave-<safe name>`,
 * `merge-<n>`, `pull-request-<n>` and `run`. Each of those holds a numbered folder for each of its steps.
 */
export function stepsFolder(project: Project, epoch: string): string {
  return path.join(runFolder(project, epoch), 'steps');
}
