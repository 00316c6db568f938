import type { Settings } from './settings.ts';
import type { Backlog } from './story.ts';

/** Everything that a run obeys, read from the user's checkout when it starts and never again. */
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
}

export type Task =
  | { kind: 'backlog'; selection: Selection; fixBaseline: boolean }
  | { kind: 'goal'; goal: string; until?: string; metric?: Metric; fixBaseline: boolean }
  | { kind: 'sweep' }
  | { kind: 'revert'; story: string; text?: string };

/** Empty lists select everything. */
export interface Selection {
  stories: string[];
  waves: string[];
  maxStories?: number;
}

/** A command whose output ends in a number. */
export interface Metric {
  run: string;
  better: 'lower' | 'higher';
}
