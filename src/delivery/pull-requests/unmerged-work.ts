// What the integration branch has for pull requests to bring to the base.
import QuickLRU from 'quick-lru';
import { type Backlog, isTracked } from '../../domain/story.ts';
import { landingKey, marksIn, type StoryKey } from '../../repository/git/commit-message.ts';
import { copyFilesToClone } from '../../repository/git/copy-objects.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import type { LoggedCommit } from '../../repository/git/log.ts';
import { readBranchRefs } from '../../repository/git/move-branch.ts';
import { type BranchCommit, compareWithBase } from '../../repository/git/replay.ts';
import type { LandedStory } from '../../repository/git/types.ts';
import { withdrawnAmong } from '../../repository/git/withdrawn-stories.ts';
import type { PullRequestRecord } from '../../repository/records/pull-requests.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { digest } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';

export interface UnmergedWork {
  /** Oldest first, without the stories that were reverted before the base got them. */
  commits: BranchCommit[];
  landed: LandedStory[];
}

const known = new QuickLRU<string, UnmergedWork>({ maxSize: 4 });

/** `pullRequests` tell what was merged in a form that git cannot recognise, such as an edited squash. */
export async function readUnmergedWork(
  repo: OpenRepository,
  base: string,
  pullRequests: PullRequestRecord[],
): Promise<UnmergedWork> {
  const { proven: tip = base, base: formerBase } = await readBranchRefs(repo.git);
  // Every pull request asks at every poll, and the answer changes only with a landing or a merge.
  const key = [repo.folder, tip, base].join(' ');
  const work = await withMutex(key, async () => {
    if (known.has(key)) return known.get(key) as UnmergedWork;
    const { statusFiles, git } = repo;
    await copyFilesToClone(git.clone, [tip, base]);
    const { lacking } = await compareWithBase(git, { tip, base, formerBase, statusFiles });
    const withdrawn = await withdrawnAmong(git.clone.inUser, lacking, statusFiles);
    const read = {
      commits: lacking.filter((each) => !withdrawn.includes(each)),
      landed: await listLanded(git, tip, base),
    };
    known.set(key, read);
    return read;
  });
  const merged = new Set(pullRequests.flatMap(({ state, carried }) => (state === 'merged' ? carried : [])));
  return { ...work, commits: work.commits.filter((commit) => !merged.has(commitKey(commit))) };
}

export function commitsOf({ commits }: UnmergedWork, stories: string[]): BranchCommit[] {
  return commits.filter(({ effects }) => effects.some(({ id }) => stories.includes(id)));
}

export function storyIdsIn(commits: BranchCommit[]): string[] {
  return [...new Set(commits.flatMap(({ effects }) => effects.map(({ id }) => id)))];
}

/** The stories that these commits land, and not only revise. */
export function landingsIn(commits: BranchCommit[]): StoryKey[] {
  return commits.flatMap(({ effects }) => effects).filter(({ done, revision }) => done && !revision);
}

/** None, unless the backlog is a tracker's. */
export function issuesLandedBy(commits: BranchCommit[], backlog: Backlog): string[] {
  const own = isTracked(backlog) ? landingsIn(commits).filter((story) => story.backlog === backlog.path) : [];
  return own.map(({ id }) => id);
}

/** Stays the same when the commit is replayed. When its story is done again, only the part before the dash does. */
export function commitKey({ message, author }: LoggedCommit): string {
  const marks = marksIn(message).map((mark) => `${String(mark.done)} ${landingKey(mark)}`);
  return `${digest(marks.join() || message, 8)}-${/\d+/.exec(author.date)?.[0] ?? ''}`;
}

/** Whether one of these keys is for this landing or this revision, in any version. */
export function hasVersionOf(keys: string[], commit: LoggedCommit): boolean {
  const [what = ''] = commitKey(commit).split('-');
  return keys.some((key) => key.startsWith(`${what}-`));
}
