import type { Change, Work } from '../../domain/code-change.ts';
import type { FiledStory } from '../../domain/story.ts';
import type { BranchInUse } from './branch-in-use.ts';
import type { Clone } from './clone.ts';
import type { CommitAsUser } from './commit-identity.ts';
import type { StoryKey } from './commit-message.ts';
import type { SavedWork } from './saved-work.ts';
import type { UserRefs } from './user-refs.ts';

/** The user's repository, seen through Tidemill's private clone of it. Every effect is safe to repeat. */
export interface Repository {
  clone: Clone;
  refs: UserRefs;
  commits: Commits;
  records: Records;
  savedWork: SavedWork;
  commitAsUser: CommitAsUser;
}

/** As much of a repository as it takes to tell what has landed. */
export interface LandingHistory {
  clone: Pick<Clone, 'inUser' | 'inBoth'>;
  records: Records;
}

/** Reading and making commits, with no worktree. */
export interface Commits {
  treeOf(commit: string): Promise<string>;
  readFile(commit: string, path: string): Promise<Buffer | undefined>;
  listFiles(commit: string): Promise<{ path: string; blob: string }[]>;
  /** The files that hold one of these whole words, each with the lines that do. `within` are pathspecs. */
  search(commit: string, words: string[], within?: string[]): Promise<Map<string, string[]>>;
  changedPaths(from: string, to: string): Promise<string[]>;
  change(from: string, to: string): Promise<Change>;
  /** A unified diff after a summary of all its files, cut at `maxBytes` with a note that says so. */
  patch(from: string, to: string, options: { paths?: string[]; maxBytes: number }): Promise<string>;
  /** Its message without Tidemill's trailers, and the files that it changes. Empty if there is no such commit. */
  summarise(commit: string): Promise<string>;
  /** The commit before the first of these, which lie on one branch. */
  before(commits: string[]): Promise<string>;
  /** The tree of `commit` with these files replaced; `null` removes one. */
  overlay(commit: string, files: Map<string, Buffer | null>): Promise<string>;
  /** The tree of `commit` with these paths as `source` has them, modes and absence included. */
  restore(commit: string, source: string, paths: string[]): Promise<string>;
  /** An unsigned commit for Tidemill's own use. */
  commit(tree: string, parent: string, message: string): Promise<string>;
  /** Applies the work to another commit. Files in conflict have markers in the tree. */
  replay(work: Work, onto: string): Promise<{ tree: string; conflicts: string[] }>;
}

/** Work that is ready to land. With `reverts`, it takes the story out again and unticks it. */
export interface Candidate {
  story: FiledStory;
  work: Work;
  /** The implementer's account of it, for the commit message. */
  summary: string;
  subject?: string;
  reverts?: string;
}

export type Stacked = { kind: 'stacked'; commit: string } | { kind: 'conflict'; files: string[] };

export interface LandedStory extends StoryKey {
  /** The story's own commit, never a revision's. */
  commit: string;
  /** Whether the base holds it already. */
  accepted: boolean;
  /** Set if a later commit reverts it, with what the person said about that, and whether the base knows of it. */
  reverted?: { text: string; accepted: boolean };
  /** Oldest first, with those that were reverted, alone or with an earlier landing of the story. */
  revisions: LandedRevision[];
}

export interface LandedRevision {
  id: string;
  commit: string;
  accepted: boolean;
  reverted: boolean;
}

/** Where a new run can start. Nothing has moved yet: the caller proves `commit` and then calls `resetBranch`. */
export interface StartPoint {
  commit: string;
  /** For the user: what was dropped, replayed or will be set aside. */
  notices: string[];
  /** Whether it keeps commits that Tidemill did not make. */
  foreign?: boolean;
}

export type Move =
  /** `setAside` is the ref that now holds what someone else had put on the branch. */
  { kind: 'moved'; setAside?: string } | ({ kind: 'checked-out' } & BranchInUse);

/** Small text files that last across runs, in the history of one ref in the user's repository. */
export interface Records {
  read(path: string): Promise<string | undefined>;
  /** Applies `edit` by compare-and-swap, again if another writer came first. No change makes no commit. */
  update(path: string, message: string, edit: (text: string | undefined) => string): Promise<void>;
}
