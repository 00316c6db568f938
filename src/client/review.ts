// What the review page reads.
import { type FullStatus, withOutstanding } from './landed/outstanding.ts';
import { readLogs } from './logs.ts';
import { readStoryAccount, reportOn } from './report.ts';
import type { Block } from './report/blocks.ts';
import { detailBlocks, overviewBlocks, type Report } from './report/report.ts';
import { statsBlocks } from './report/stats.ts';
import { stepsOfAccounts, type StoryAccount } from './report/story-account.ts';
import { type ArtefactContent, readArtefact } from './review/artefacts.ts';
import { linesOfLog } from './review/log.ts';
import { readCurrentParts, readLastingParts } from './review/overview-parts.ts';
import { emptyOverview, reviewOverview } from './review/overview.ts';
import { runWatcher, type SeenRuns } from './review/run-watcher.ts';
import { storyReviewOf } from './review/story-review.ts';
import { timelineOf } from './review/timeline.ts';
import type { Overview, StatsReview, StoryReview, Timeline } from './review/types.ts';
import { logReader } from './logs/agent-output.ts';
import { findProject } from './runs/find-project.ts';
import { chooseRun, noRunYet } from './runs/past-runs.ts';
import { readStatus } from './runs/read-status.ts';
import { readStats } from './stats.ts';

interface Look extends SeenRuns {
  status: FullStatus;
  /** Stays the same until something lands or is accepted, a revision fails, or the run ends or is replaced. */
  key: string;
}

/** Reads one repository again and again. It keeps what is costly to read for as long as that cannot have changed. */
export class ReviewReader {
  private readonly watch = runWatcher();
  private readonly reports = lastOnly<Report>();
  private readonly lastingParts = lastOnly<Awaited<ReturnType<typeof readLastingParts>>>();
  private status: FullStatus | undefined;

  /** `runId` is the start of an earlier run's id. Without it, the current or last run is read. */
  constructor(
    private readonly dir: string,
    private readonly runId?: string,
  ) {}

  async overview(): Promise<Overview> {
    const look = await this.look();
    if (!look) return emptyOverview(await findProject(this.dir));
    const { status, runs, key, isStale } = look;
    const lasting = await this.lastingParts(key, async () =>
      readLastingParts(await this.reportAt(look), runs),
    );
    const missing = isStale ? 'server' : status.state === 'interrupted' ? 'worker' : undefined;
    return reviewOverview(status, { ...lasting, ...(await readCurrentParts(status)), missing });
  }

  async story(id: string, inWhole: boolean): Promise<StoryReview> {
    const look = await this.lookAtRun();
    const report = await this.reportAt(look);
    const account = report.accounts.find((each) => each.id === id);
    if (account) return storyReviewOf(report.status, account, inWhole);
    const earlier = await readStoryAccount(look.status.project, id, look.runs);
    return storyReviewOf(earlier.status, earlier.account, inWhole);
  }

  /** Many stories at the cost of one report. One that the report does not tell of has only its text. */
  async *stories(ids: string[]): AsyncGenerator<{ review: StoryReview; log: string[] }> {
    const { status, accounts } = await this.reportAt(await this.lookAtRun());
    const byId = new Map(accounts.toReversed().map((account) => [account.id, account]));
    for (const id of ids) {
      const none = { epoch: undefined, commit: undefined, landing: undefined, steps: [], revisions: [] };
      const account: StoryAccount = byId.get(id) ?? { id, title: id, story: status.stories.get(id), ...none };
      const log = linesOfLog(await logReader()(stepsOfAccounts([account]), true));
      yield { review: await storyReviewOf(status, account), log };
    }
  }

  async timeline(): Promise<Timeline> {
    return timelineOf(await this.reportAt(await this.lookAtRun()));
  }

  /** The report, less each story's evidence. */
  async report(): Promise<Block[]> {
    const report = await this.reportAt(await this.lookAtRun());
    return [...overviewBlocks(report), ...detailBlocks({ ...report, accounts: [] })];
  }

  async stats(): Promise<StatsReview> {
    const figures = await readStats(this.dir);
    return { figures, tables: statsBlocks(figures) };
  }

  /** Yields the lines of a story's log. With `follow`, it goes on to yield what is new, until the story ends. */
  async *log(id: string, follow: boolean): AsyncGenerator<string[]> {
    const { status, runs } = await this.lookAtRun();
    for await (const entries of readLogs(status.project, id, follow, runs)) yield linesOfLog(entries);
  }

  async artefact(id: string): Promise<ArtefactContent> {
    return readArtefact(await findProject(this.dir), id);
  }

  private async look(): Promise<Look | undefined> {
    const project = await findProject(this.dir);
    const seen = await this.watch(project);
    if (seen.runs.length === 0) return undefined;
    const run = chooseRun(project, seen.runs, this.runId);
    const status = (this.status = await withOutstanding(await readStatus(project, run, this.status)));
    const { epoch, endedAt } = status.view;
    const failed = status.view.stories.flatMap(({ id, revisionFailed }) => (revisionFailed ? id : []));
    return { ...seen, status, key: JSON.stringify([epoch, endedAt, status.unaccepted, failed]) };
  }

  private async lookAtRun(): Promise<Look> {
    const look = await this.look();
    if (!look) throw noRunYet(await findProject(this.dir));
    return look;
  }

  /** A live run writes steps all the time, so its report is never kept. */
  private reportAt({ status, runs, key }: Look): Promise<Report> {
    const read = (): Promise<Report> => reportOn(status, runs);
    const { endedAt, asks } = status.view;
    return endedAt === undefined ? read() : this.reports(JSON.stringify([key, asks, status.services]), read);
  }
}

/** Keeps the latest value by its key, unless reading it failed. */
function lastOnly<Value>(): (key: string, read: () => Promise<Value>) => Promise<Value> {
  let last: { key: string; value: Promise<Value> } | undefined;
  return (key, read) => {
    if (last?.key === key) return last.value;
    last = { key, value: read() };
    last.value.catch(() => (last = undefined));
    return last.value;
  };
}
