// Brings issues and pull requests up to date with a run: their status comments, their commands, and closing.
import { noteIssueClosed, wasIssueClosed } from '../../backlog/tracker/issue-records.ts';
import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import type { RunView, StoryView } from '../../domain/run-view.ts';
import { PastWork } from '../../evidence/past-work.ts';
import { storiesOfRun } from '../../evidence/stored-runs.ts';
import { openForge } from '../../forges/open-forge.ts';
import { fetchedRefOf } from '../../repository/git/ref-names.ts';
import { findCommit } from '../../repository/git/user-checkout.ts';
import {
  pullRequestOf,
  type PullRequestRecord,
  readPullRequests,
} from '../../repository/records/pull-requests.ts';
import { collecting } from '../../settings/rules/collect-faults.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { trackerOf } from '../../settings/rules/trackers.ts';
import { withMutex } from '../../system/mutex.ts';
import { issuesLandedBy, readUnmergedWork } from '../pull-requests/unmerged-work.ts';
import { forgeLine } from '../text/forge-text.ts';
import { describeAsks, describeIssue, type IssueStanding } from './describe-thread.ts';
import { type SendCommand, type StatusThread, syncStatusComment } from './status-comment.ts';

export interface ThreadSync {
  repo: OpenRepository;
  rules: Rules;
  view: RunView;
  /** Absent if the run takes no more signals. */
  send?: SendCommand;
}

/** One thread that cannot be written to does not keep the others from it. The first such fault is thrown at the end. */
export function syncThreads(sync: ThreadSync): Promise<void> {
  // Two at once would each find no comment, and post one.
  return withMutex(`threads ${sync.repo.folder}`, async () => {
    const all = await readPullRequests(sync.repo.git.records, sync.repo.branch);
    const faults: Fault[] = [];
    for (const task of [...(await issueTasks(sync, all)), ...pullRequestTasks(sync, all)])
      await collecting(faults, task);
    if (faults[0]) throw new Refusal(faults[0]);
  });
}

async function issueTasks(sync: ThreadSync, all: PullRequestRecord[]): Promise<(() => Promise<void>)[]> {
  const { repo, rules, view, send } = sync;
  const { home } = repo.project;
  const tracker = trackerOf(rules, home);
  if (!tracker) return [];
  const { path: backlog } = rules.backlog;
  const listed = new Map((await tracker.issues()).map((issue) => [issue.id, issue]));
  const work = await readUnmergedWork(repo, await lastSeenBase(repo), all);
  const landings = new Map(
    work.landed.filter((each) => each.backlog === backlog && !each.reverted).map((each) => [each.id, each]),
  );
  const unmerged = new Set(issuesLandedBy(work.commits, rules.backlog));
  const stories = await storiesOfRun(repo.project, view, rules);
  const rows = new Map(view.stories.map((row) => [row.id, row]));
  const past = await PastWork.open(repo.project, view);

  // One that the run has left out may be another run's.
  const isOwn = ({ id, state }: StoryView): boolean =>
    stories.get(id)?.backlog === backlog &&
    !(state === 'excluded' && listed.has(id) && stories.get(id)?.status.state === 'open');
  const proposed = view.pullRequests?.flatMap((each) => each.stories.filter((id) => landings.has(id))) ?? [];
  return [...new Set([...view.stories.filter(isOwn).map(({ id }) => id), ...proposed])].map(
    (id) => async () => {
      const story = stories.get(id);
      const last = landings.get(id);
      const landing = !story || story.hash === last?.hash ? last : undefined;
      const record = landing && pullRequestOf(all, id);
      const standing: IssueStanding = {
        id,
        row: rows.get(id),
        landing,
        isInBase: landing !== undefined && !unmerged.has(id),
        isListed: listed.has(id),
        pullRequest: landing && (view.pullRequests?.findLast((each) => each.stories.includes(id)) ?? record),
        asks: view.asks.filter(
          (ask) => ask.story === id || (record !== undefined && ask.pullRequest === record.id),
        ),
      };
      const { row, ...rest } = standing;
      const thread: StatusThread = {
        threads: tracker,
        id,
        place: `${backlog} ${id}`,
        version: listed.get(id)?.version ?? 'closed',
        stories: [id],
        needsComment: standing.isListed || landing !== undefined,
        fingerprint: JSON.stringify([row?.state, row?.reason, rest]),
        describe: () => describeIssue(repo, view, past, standing),
      };
      await syncStatusComment(thread, view, send);
      // One that a person has reopened stays open.
      if (!landing || !standing.isInBase || (await wasIssueClosed(home, landing))) return;
      if (standing.isListed) await tracker.close(id);
      await noteIssueClosed(home, backlog, id);
    },
  );
}

function pullRequestTasks(
  { repo, view, send }: ThreadSync,
  all: PullRequestRecord[],
): (() => Promise<void>)[] {
  if (!repo.forge || !repo.settings.pullRequests) return [];
  const forge = openForge(repo.forge, repo.project.home);
  return all
    .filter(({ state }) => state === 'open')
    .map(({ id, number, stories, url }) => async () => {
      const asks = view.asks.filter((ask) => ask.pullRequest === id || stories.includes(ask.story ?? ''));
      const stuck = view.pullRequests?.find((each) => each.url === url && each.isStuck)?.reason;
      const idle = stuck
        ? `**Tidemill can get no further.** ${forgeLine(stuck)}`
        : 'Tidemill waits for no answer here.';
      const thread: StatusThread = {
        threads: forge,
        id: String(number),
        place: url ?? id,
        stories,
        needsComment: asks.length > 0 || stuck !== undefined,
        fingerprint: '',
        describe: async () => (asks.length > 0 ? describeAsks(repo, view, asks) : [idle]),
      };
      await syncStatusComment(thread, view, send);
    });
}

/** Without fetching: whatever follows the base has done that. */
async function lastSeenBase({ root, base, baseCommit }: OpenRepository): Promise<string> {
  return (
    (await findCommit(root, `refs/heads/${base}`)) ??
    (await findCommit(root, fetchedRefOf(base))) ??
    baseCommit
  );
}
