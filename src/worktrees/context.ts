import type { Settings } from '../domain/settings.ts';
import type { Repository } from '../git/repository.ts';
import type { CloneFacts } from './own-git.ts';

export interface WorktreeOptions {
  home: string;
  /** The repository's folder in the home. */
  folder: string;
  repository: Repository;
  settings: Settings;
  /** For set-up, teardown and checks. */
  environment: Record<string, string>;
  secrets: string[];
  /** Globs of untracked files that are never part of a snapshot. */
  droppings: string[];
}

export interface Context extends WorktreeOptions {
  /** Read once for each clone, so that it costs a prepare no git process. */
  factsOf: (gitDir: string) => Promise<CloneFacts>;
}
