// Makes a pull request's next head out of the integration branch's commits and what people have pushed to it.
import type { Tick, TickableBacklog } from '../../domain/story.ts';
import { git } from '../../repository/git/git.ts';
import { log, type LoggedCommit } from '../../repository/git/log.ts';
import { type BranchCommit, replayCommit, ticksFor } from '../../repository/git/replay.ts';
import type { Repository } from '../../repository/git/types.ts';
import type { PullRequestRecord } from '../../repository/records/pull-requests.ts';
import { commitKey, hasVersionOf } from './unmerged-work.ts';

export interface HeadRequest {
  base: string;
  /** Absent until it has been pushed. */
  head?: string;
  /** The commits of the integration branch that it is to have. */
  commits: BranchCommit[];
  record: PullRequestRecord;
  backlog: TickableBacklog;
}

/** `commit` is the one that does not apply, and `isOurs` says whether Tidemill made it. */
export type BuiltHead =
  | { kind: 'built'; commit: string }
  | { kind: 'conflict'; commit: BranchCommit; isOurs: boolean; files: string[] };

const TICKS_MESSAGE = 'Mark merged stories as done in the backlog\n';

/** Adds the commits that it lacks, so that reviewers see only what is new. */
export async function extendHead(
  repo: Repository,
  request: HeadRequest & { head: string },
): Promise<BuiltHead> {
  const { base, head, commits, record, backlog } = request;
  // A person may have squashed or dropped one that it had, and that stands.
  const there = new Set([
    ...record.carried,
    ...(await log(repo.clone.inClone, [head, `^${base}`])).map(commitKey),
  ]);
  const lacking = commits.filter((commit) => !there.has(commitKey(commit)));
  return replayEach(repo, lacking, head, withTicksOf(backlog, record.ticks), true);
}

/** Starts again from the base. A branch that people have pushed to is merged into the result, and so is not rewritten. */
export async function rebuildHead(repo: Repository, request: HeadRequest): Promise<BuiltHead> {
  const { base, head, commits, record } = request;
  const backlog = withTicksOf(request.backlog, record.ticks);
  const own = await replayEach(repo, commits, base, backlog, true);
  if (own.kind === 'conflict') return own;
  const ticked = await withOwedTicks(repo, own.commit, backlog, record);

  const onBranch = head ? await log(repo.clone.inClone, [head, `^${base}`]) : [];
  const theirs = onBranch.filter(({ id }) => !record.own.includes(id));
  if (!head || theirs.length === 0) return { kind: 'built', commit: ticked };

  const whole = await replayEach(repo, await changesOf(repo, theirs), ticked, backlog, false);
  if (whole.kind === 'conflict') {
    // They have dealt with the base themselves, so their version of the stories stands.
    const lacking = commits.filter((commit) => !hasVersionOf(record.carried, commit));
    const isWhole = commits.length - lacking.length === record.carried.length;
    const stands = isWhole && (await mergedWith(repo, base, head));
    return stands ? extendHead(repo, { ...request, head, commits: lacking }) : whole;
  }
  const tree = await repo.commits.treeOf(whole.commit);
  const message = "Merge the stories as they are on today's base\n";
  return {
    kind: 'built',
    commit: await repo.commitAsUser({ tree, parents: [head, ticked], message, sign: true }),
  };
}

/** What the base would be with the head merged, as one commit on it. Undefined if they conflict. */
export async function mergedWith(
  { clone, commits }: Repository,
  base: string,
  head: string,
): Promise<string | undefined> {
  const common = await git(['merge-base', base, head], clone.inClone);
  if (common === base) return head;
  const { tree, conflicts } = await commits.replay({ base: common, commit: head }, base);
  return conflicts.length > 0 ? undefined : commits.commit(tree, base, 'A pull request on its base\n');
}

/** A merge stands for what its author added to git's own result. */
async function changesOf({ clone, commits }: Repository, theirs: LoggedCommit[]): Promise<BranchCommit[]> {
  const changes: BranchCommit[] = [];
  for (const commit of theirs) {
    const [first = '', second] = commit.parents;
    let parent = first;
    if (second) {
      const base = await git(['merge-base', first, second], clone.inClone);
      const { tree } = await commits.replay({ base, commit: second }, first);
      parent = await commits.commit(tree, first, 'A merge as git makes it\n');
    }
    changes.push({ ...commit, parents: [parent], effects: [] });
  }
  return changes;
}

async function replayEach(
  repo: Repository,
  commits: BranchCommit[],
  onto: string,
  backlog: TickableBacklog,
  isOurs: boolean,
): Promise<BuiltHead> {
  let head = onto;
  for (const commit of commits) {
    const replayed = await replayCommit(repo, commit, head, backlog, commit.committedAt);
    if (replayed.kind === 'conflict') return { ...replayed, commit, isOurs };
    head = replayed.commit;
  }
  return { kind: 'built', commit: head };
}

function withTicksOf(backlog: TickableBacklog, ids: string[]): TickableBacklog {
  const tick: Tick = async (story, done, read) =>
    done && !ids.includes(story.id) ? new Map() : backlog.tick(story, done, read);
  return { ...backlog, tick };
}

async function withOwedTicks(
  { commits, commitAsUser }: Repository,
  head: string,
  backlog: TickableBacklog,
  { stories, ticks }: PullRequestRecord,
): Promise<string> {
  const effects = backlog.stories
    .filter(({ id }) => ticks.includes(id) && !stories.includes(id))
    .map(({ id, hash }) => ({ id, hash, backlog: backlog.path, done: true, commit: head, text: '' }));
  const files = await ticksFor(effects, backlog, (file) => commits.readFile(head, file));
  if (files.size === 0) return head;
  return commitAsUser({
    tree: await commits.overlay(head, files),
    parents: [head],
    message: TICKS_MESSAGE,
    sign: true,
  });
}
