// What Tidemill needs of a tracker and of a forge. No write is safe to repeat by itself: the caller looks first.

export interface PostedComment {
  id: string;
  author: string;
  body: string;
}

/** The comments under issues, or under pull requests. `thread` is the issue's id or the pull request's number. */
export interface Threads {
  /** The author of what Tidemill posts. It may be a person's own account. */
  ownLogin(): Promise<string>;
  /** Whether this account can write to the repository, or is a member of the tracker's team. */
  canWrite(login: string): Promise<boolean>;
  /** Oldest first. */
  comments(thread: string): Promise<PostedComment[]>;
  comment(thread: string, body: string): Promise<void>;
  editComment(thread: string, comment: string, body: string): Promise<void>;
}

export interface Tracker extends Threads {
  /** The open issues that have the label, oldest first, whoever gave it. */
  issues(): Promise<Issue[]>;
  /** Of any issue, with or without the label. Undefined if there is no such issue. */
  stateOf(id: string): Promise<'open' | 'closed' | undefined>;
  /** Whether the label exists. */
  hasLabel(): Promise<boolean>;
  /** Files an issue with the label, and gives its id. */
  create(draft: IssueDraft): Promise<string>;
  /** Closes it as completed, unless it is closed. */
  close(id: string): Promise<void>;
  /** How a pull request names it, such as `#12`. */
  reference(id: string): string;
}

export interface Issue {
  id: string;
  title: string;
  body: string;
  author: string;
  /** Who last gave it the label, and when, in epoch milliseconds. Absent if the tracker does not say. */
  labelled?: { by: string; at: number };
  /** Its text has not changed after this time. A tracker that cannot tell edits from other changes gives the last of any. */
  changedAt: number;
  /** Differs whenever the issue has a new comment. */
  version: string;
  /** The open issues that block it. One of another repository has an id such as `acme/api#7`. */
  blockers: string[];
  parent?: string;
  /** Its open sub-issues. */
  children: string[];
  /** As a story's: lower goes first. */
  priority?: number;
}

export interface IssueDraft extends Pick<Issue, 'title' | 'body'> {
  blockers: string[];
}

export interface Forge extends Threads {
  /** The newest one from this branch, in any state. */
  findPullRequest(branch: string): Promise<ForgePullRequest | undefined>;
  pullRequest(number: number): Promise<ForgePullRequest>;
  openPullRequest(draft: PullRequestText & { branch: string; base: string }): Promise<ForgePullRequest>;
  editPullRequest(number: number, text: Pick<PullRequestText, 'body'> & { title?: string }): Promise<void>;
  closePullRequest(number: number): Promise<void>;
  /** The commit of one of the repository's branches. */
  branchHead(branch: string): Promise<string>;
  /** The latest result of each CI job and status on this very commit. */
  ciResults(commit: string): Promise<CiResult[]>;
  /** The end of its log, where the forge has one. */
  ciLog(result: CiResult): Promise<string | undefined>;
  /** Those that have been submitted, oldest first. */
  reviews(number: number): Promise<ForgeReview[]>;
  /** Answers in the thread of a line comment. */
  reply(number: number, to: LineComment, body: string): Promise<void>;
  merge(number: number, request: MergeRequest): Promise<MergeResponse>;
}

export interface PullRequestText {
  title: string;
  /** Markdown. */
  body: string;
}

export interface ForgePullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  head: string;
  /** The branch that it is for, which a person can change. */
  base: string;
  isDraft: boolean;
  /** Once it is merged: the commit at which that left the base. */
  mergeCommit?: string;
}

export interface CiResult {
  name: string;
  /** One that was cancelled, or waits for a person, has not spoken, and so is `pending`. */
  state: 'green' | 'red' | 'pending';
  summary: string;
  url?: string;
  /** Finds its log. */
  job?: string;
}

export interface ForgeReview {
  id: string;
  author: string;
  verdict: 'approved' | 'changes-requested' | 'commented' | 'dismissed';
  /** The head that was reviewed. */
  commit: string;
  body: string;
  comments: LineComment[];
}

export interface LineComment extends PostedComment {
  path: string;
  /** Absent for a comment on a whole file, or on a line that is gone. */
  line?: number;
  /** The lines of the diff that lead up to it. */
  hunk: string;
  /** Finds its thread, for a reply. */
  thread: string;
}

export interface MergeRequest {
  /** It is refused if the pull request has another head. */
  head: string;
  /** Whether the head holds the base on which it was proven, so that a forge that can fast-forward need not merge. */
  isAhead: boolean;
}

export type MergeResponse =
  /** `isPinned` is set if the forge would have refused had the base moved. */
  | { kind: 'merged'; isPinned: boolean }
  /** The head or the base has moved, or the forge has not yet worked out whether it can merge. */
  | { kind: 'outdated' }
  /** The repository merges only a head that has today's base. */
  | { kind: 'behind' }
  /** By another rule of the repository, such as a required review. */
  | { kind: 'refused'; reason: string };

/** A forge or a tracker is down or has set a limit. What a person has to put right is a `Refusal` instead. */
export class ServiceUnavailable extends Error {
  override name = 'ServiceUnavailable';

  constructor(
    message: string,
    /** When a rate limit ends, in epoch milliseconds. */
    readonly until?: number,
  ) {
    super(message);
  }
}
