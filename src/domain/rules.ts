import type { ForgeLocation, Settings } from './settings.ts';
import type { Backlog, Revision } from './story.ts';

/** Everything that a run obeys, read from the user's checkout when it starts. Only an amendment pins them anew. */
export interface Rules {
  version: 1;
  /** The home repository's settings, with the command line's overrides. */
  settings: Settings;
  /** By `Story.repository`. */
  repositories: Record<string, PinnedRepository>;
  task: Task;
  /** Has no stories when the task makes its own. */
  backlog: Backlog;
  /** Whether landing marks stories done: only if the status files were committed and unmodified. */
  ticks: boolean;
  /** By `Story.repository`. */
  prompts: Record<string, Templates>;
  /** Hashes of the files that the rules came from, by absolute path, to notice edits under a live run. */
  sources: Record<string, string>;
}

/** By file name in prompts/ without `.md`, with the user's changes; a stage's under `stage:NAME`. */
export type Templates = Record<string, string>;

export interface PinnedRepository {
  root: string;
  /** The base as the user named it, and where it stood. */
  base: string;
  baseCommit: string;
  branch: string;
  settings: Settings;
  /** Set if the settings need it, for issues or for pull requests. */
  forge?: ForgeLocation;
}

export type Task =
  | BacklogTask
  | { kind: 'goal'; goal: string; until?: string; metric?: Metric; fixBaseline: boolean }
  | { kind: 'sweep' }
  | { kind: 'revert'; story: string; text?: string }
  | { kind: 'revise'; story: string; revision: Revision };

export interface BacklogTask {
  kind: 'backlog';
  selection: Selection;
  fixBaseline: boolean;
  /** Whether stories are planned at once and not when their turn comes, and whether that is all that the run does. */
  plan?: 'ahead' | 'only';
  /** Whether the run stays when the backlog is done, and follows the base. */
  watch?: boolean;
}

/** Empty lists select everything. */
export interface Selection {
  stories: string[];
  waves: string[];
  maxStories?: number;
}

/** Undefined for a run with another kind of task. */
export function backlogTaskOf(rules: Pick<Rules, 'task'> | undefined): BacklogTask | undefined {
  return rules?.task.kind === 'backlog' ? rules.task : undefined;
}

export const WHOLE_BACKLOG: BacklogTask = {
  kind: 'backlog',
  selection: { stories: [], waves: [] },
  fixBaseline: false,
};

export function isNarrowed({ stories, waves, maxStories }: Selection): boolean {
  return stories.length + waves.length > 0 || maxStories !== undefined;
}

/** A command whose output ends in a number. */
export interface Metric {
  run: string;
  better: 'lower' | 'higher';
}
