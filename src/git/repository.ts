import type { Change, Work } from '../domain/change.ts';
import type { Backlog, FiledStory } from '../domain/story.ts';

/** The user's repository, seen through Tidemill's private clone of it. Every effect is safe to repeat. */
export interface Repository {
  /** The user's checkout. */
  root: string;
  /** The private clone, which is bare and has no remote. */
  gitDir: string;
  commits: Commits;
  branch: IntegrationBranch;
  savedWork: SavedWork;
  records: Records;
}

/** Reading and making commits, with no worktree. */
export interface Commits {
  treeOf(commit: string): Promise<string>;
  readFile(commit: string, path: string): Promise<Buffer | undefined>;
  listFiles(commit: string): Promise<{ path: string; blob: string }[]>;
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
  reverts?: string;
}

export type Stacked = { kind: 'stacked'; commit: string } | { kind: 'conflict'; files: string[] };

/** Gives the files that change when stories are marked done (or open again) in what `read` sees. */
export type Tick = (
  story: FiledStory,
  done: boolean,
  read: (path: string) => Promise<Buffer | undefined>,
) => Promise<Map<string, Buffer>>;

export interface LandedStory {
  id: string;
  backlog: string;
  hash: string;
  commit: string;
  /** Whether the base holds it already. */
  accepted: boolean;
  /** Set if a later commit reverts it, with what the person said about that. */
  reverted?: { text: string };
}

/** Where a new run can start. Nothing has moved yet: the caller proves `commit` and then calls `reset`. */
export interface Start {
  commit: string;
  /** For the user: what was dropped, replayed or will be set aside. */
  notices: string[];
  /** Whether it keeps commits that Tidemill did not make. */
  foreign?: boolean;
}

export type Move =
  /** `setAside` is the ref that now holds what someone else had put on the branch. */
  { kind: 'moved'; setAside?: string } | { kind: 'checked-out'; worktree: string };

export interface IntegrationBranch {
  /** The last commit that Tidemill proved and moved the branch to. */
  provenTip(): Promise<string | undefined>;
  /** One commit per candidate, with its tick and trailers. A candidate in conflict is left out. */
  stack(onto: string, candidates: Candidate[], options: { sign: boolean }): Promise<Stacked[]>;
  /** Moves the branch from one proven commit to the next by compare-and-swap, and forgets the landed stories' saved work. */
  advance(from: string, to: string, landed: FiledStory[]): Promise<Move>;
  /**
   * Starts for a new run on today's base, from the one that keeps the most down to the base itself.
   * With today's backlog, if this repository holds it, replayed stories are ticked again by id.
   */
  starts(baseCommit: string, backlog?: Backlog): Promise<Start[]>;
  /** Points the branch at a proven commit, keeping under refs/tidemill/ whatever that leaves behind. */
  reset(to: string): Promise<Move>;
  /** The stories in this commit's history, oldest first, with those that the base took by a squash. */
  landed(tip: string, baseCommit: string): Promise<LandedStory[]>;
  /** Work that undoes a landed story's commit, without its tick. */
  undo(commit: string, statusFiles: string[]): Promise<Work>;
}

/** What the next session, or the next run, is told along with the files. */
export interface Handover {
  /** Whether the implementer finished and nothing has turned the work down since. */
  ready: boolean;
  summary: string;
  plan?: { summary: string; paths: string[]; changesTests: { file: string; why: string }[] };
  lastFailure?: string;
  /** The work as it was before a conflict, which says what a resolution may remove. */
  beforeConflict?: Work;
  /** What only a person can do, to be listed once it lands. */
  actions?: string[];
  /** What people have said about the story. */
  said?: string[];
}

/** Unlanded work, under refs/tidemill/ in the user's repository. */
export interface SavedWork {
  /** Commits the tree on `base` as the story's latest work. The work that it replaces keeps a ref of its own. */
  save(story: FiledStory, base: string, tree: string, handover: Handover): Promise<Work>;
  /** The same for work that another machine has saved, and whose commit is in the user's repository already. */
  adopt(story: FiledStory, commit: string): Promise<void>;
  latest(story: FiledStory): Promise<{ work: Work; handover: Handover } | undefined>;
  /** Keeps the latest work on a ref of its own, so that the story starts afresh. */
  abandon(story: FiledStory): Promise<void>;
}

/** Small text files that last across runs, in the history of one ref in the user's repository. */
export interface Records {
  read(path: string): Promise<string | undefined>;
  /** Applies `edit` by compare-and-swap, again if another writer came first. No change makes no commit. */
  update(path: string, message: string, edit: (text: string | undefined) => string): Promise<void>;
}
