// What git says has landed, read in the user's repositories alone. Nothing is written, and no clone is needed.
import type { RunView } from '../../domain/run-view.ts';
import { HOME_REPOSITORY } from '../../domain/story.ts';
import { PastWork } from '../../evidence/past-work.ts';
import { rulesOfRun } from '../../evidence/stored-runs.ts';
import type { StoryKey } from '../../repository/git/commit-message.ts';
import { listLanded } from '../../repository/git/landed-stories.ts';
import { isAncestor, lookUp } from '../../repository/git/log.ts';
import { reachableIn } from '../../repository/git/reachable-commits.ts';
import { readOnlyRecords } from '../../repository/git/records-ref.ts';
import type { LandedRevision, LandedStory } from '../../repository/git/types.ts';
import { openEntries } from '../../repository/records/ledger.ts';
import { readPullRequests } from '../../repository/records/pull-requests.ts';
import {
  readRevisions,
  readRevisionWords,
  type RequestedRevision,
} from '../../repository/records/revisions.ts';
import type { Project } from '../../system/home-layout.ts';
import { type BranchEnds, readBranchEnds } from './branch-ends.ts';
import type { Outstanding } from './outstanding.ts';

/** A story that has landed and has not been reverted. */
export type StandingStory = LandedStory & Pick<BranchEnds, 'repository' | 'root'>;

export interface UnacceptedStory extends StoryKey {
  title: string;
  repository: string;
  /** Null if the base has it under another id, and the commit that landed is gone. */
  commit: string | null;
  /** Whether the base has the story itself, and lacks only revisions. */
  accepted: boolean;
  revisions: (Omit<LandedRevision, 'reverted'> & { text: string | null })[];
}

export interface LandedWork {
  standing: StandingStory[];
  outstanding: Outstanding;
  requested: RequestedRevision[];
  /** By the id of a revision. */
  words: Map<string, string>;
  /** Every revision that has landed, reverted or not, by its id. */
  revisions: Map<string, LandedRevision>;
  past: PastWork;
}

/** With the roots of the run's repositories. */
export async function landedWorkOf(
  project: Project,
  latest: RunView,
): Promise<{ work: LandedWork; roots: string[] }> {
  const ends = await readBranchEnds(project, await rulesOfRun(project, latest));
  return { work: await readLandedWork(project, ends, latest), roots: ends.map(({ root }) => root) };
}

/** `latest` is the current or last run. */
export async function readLandedWork(
  project: Project,
  ends: BranchEnds[],
  latest: RunView | undefined,
): Promise<LandedWork> {
  const { root } = ends.find(({ repository }) => repository === HOME_REPOSITORY) ?? project;
  const records = readOnlyRecords({ cwd: root });
  const [landed, requested, words, deferred, proposed, past] = await Promise.all([
    Promise.all(ends.map(landedIn)),
    readRevisions(records, project.branch),
    readRevisionWords(records),
    openEntries(records),
    readPullRequests(records, project.branch),
    PastWork.open(project, latest),
  ]);
  const standing = landed.flat().filter(({ reverted }) => !reverted);
  const made = new Map(landed.flat().flatMap(({ revisions }) => revisions.map((each) => [each.id, each])));
  const unaccepted: UnacceptedStory[] = [];
  const lacking = standing.filter(isUnaccepted);
  const subjects = await subjectsOf(lacking);
  for (const story of lacking) {
    const { id, backlog, hash, repository, accepted } = story;
    const revisions = story.revisions
      .filter(({ reverted }) => !reverted)
      .map(({ id, commit, accepted }) => ({ id, text: words.get(id) ?? null, commit, accepted }));
    const title = (await past.titleOf(story)) ?? subjects.get(story.commit) ?? id;
    const isThere = !accepted || (await reachableIn(story.root, [story.commit])).size > 0;
    const commit = isThere ? story.commit : null;
    unaccepted.push({ id, title, backlog, hash, repository, commit, accepted, revisions });
  }
  const unacceptedReverts = landed
    .flat()
    .flatMap(({ id, accepted, reverted }) => (accepted && reverted?.accepted === false ? id : []));
  const pullRequests = proposed.map(({ stories, state, url }) => ({ stories, state, url }));
  const outstanding = { unaccepted, unacceptedReverts, deferred, pullRequests };
  return { standing, outstanding, requested, words, revisions: made, past };
}

export function isUnaccepted({ accepted, revisions }: LandedStory): boolean {
  return !accepted || revisions.some((revision) => !revision.accepted && !revision.reverted);
}

export async function landedIn({
  repository,
  root,
  branch,
  proven,
  base,
}: BranchEnds): Promise<StandingStory[]> {
  if (!proven || !base) return [];
  const where = { cwd: root };
  // As for a run: what the user has taken off the branch has not landed, and what they have put on it is not trusted.
  const tip = !branch ? base : (await isAncestor(where, branch, proven)) ? branch : proven;
  const history = { clone: { inBoth: where, inUser: where }, records: readOnlyRecords(where) };
  const landed = await listLanded(history, tip, base);
  return landed.map((story) => ({ ...story, repository, root }));
}

/** By commit. They stand in for the titles of the stories that a run of another home has landed. */
async function subjectsOf(stories: StandingStory[]): Promise<Map<string, string | undefined>> {
  const roots = [...new Set(stories.map(({ root }) => root))];
  const commitsIn = (root: string): string[] =>
    stories.flatMap((story) => (story.root === root ? story.commit : []));
  const found = await Promise.all(roots.map((root) => lookUp({ cwd: root }, commitsIn(root))));
  return new Map(found.flat().map(({ id, message }) => [id, message.split('\n')[0]]));
}
