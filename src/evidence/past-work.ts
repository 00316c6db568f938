import type { RunView } from '../domain/run-view.ts';
import type { FiledStory } from '../domain/story.ts';
import type { StoryKey } from '../repository/git/commit-message.ts';
import type { Project } from '../system/home-layout.ts';
import { isMerged, readSteps, type StepsByRevision, stepsByStory, type StoredStep } from './steps.ts';
import { listStoredRuns, rulesOfRun, storiesOfRun } from './stored-runs.ts';

/** One run's work on a story itself, or on one of its revisions. */
export interface WorkInRun {
  view: RunView;
  /** As that run has it. */
  story: FiledStory;
  steps: StoredStep[];
}

interface PastRun {
  view: RunView;
  /** The ids of the stories that it started. */
  started: Set<string>;
  stories?: Promise<Map<string, FiledStory>>;
  steps?: Promise<Map<string, StepsByRevision>>;
}

/** Finds the run that did a piece of work. It reads a run's files only when they are needed, and then once. */
export class PastWork {
  private readonly runs: PastRun[];

  private constructor(
    private readonly project: Project,
    views: RunView[],
  ) {
    this.runs = views.map((view) => ({
      view,
      started: new Set(view.stories.flatMap(({ id, startedAt }) => (startedAt === undefined ? [] : id))),
    }));
  }

  static async open(project: Project, latest: RunView | undefined): Promise<PastWork> {
    const earlier = (await listStoredRuns(project)).flatMap(({ epoch, finalView }) =>
      finalView && epoch !== latest?.epoch ? finalView : [],
    );
    return new PastWork(project, latest ? [latest, ...earlier] : earlier);
  }

  async titleOf(key: StoryKey): Promise<string | undefined> {
    for await (const { story } of this.runsAbout(key)) return story.title;
    return undefined;
  }

  /** The work on a story itself, or else on this revision of it. */
  workOn(key: StoryKey, revision: string | undefined): Promise<WorkInRun | undefined> {
    return revision === undefined ? this.landingOf(key) : this.revisionOf(key, revision);
  }

  /** The last run that merged the story itself. One whose steps `clean` has removed gives the story alone. */
  private async landingOf(key: StoryKey): Promise<WorkInRun | undefined> {
    for await (const { run, story } of this.runsAbout(key)) {
      const all = await this.stepsOf(run, key.id);
      const steps = all?.get(undefined) ?? [];
      const isCleaned =
        !all && !story.revision && run.view.stories.some(({ id, commit }) => id === key.id && commit);
      if (steps.some(isMerged) || isCleaned) return { view: run.view, story, steps };
    }
    return undefined;
  }

  /** The last run that worked on this revision. */
  private async revisionOf(key: StoryKey, revision: string): Promise<WorkInRun | undefined> {
    for await (const { run, story } of this.runsAbout(key)) {
      const steps = (await this.stepsOf(run, key.id))?.get(revision);
      if (steps) return { view: run.view, story, steps };
    }
    return undefined;
  }

  /** Newest first. */
  private async *runsAbout({
    id,
    backlog,
    hash,
  }: StoryKey): AsyncGenerator<{ run: PastRun; story: FiledStory }> {
    for (const run of this.runs.filter(({ started }) => started.has(id))) {
      const story = (await (run.stories ??= this.storiesOf(run.view))).get(id);
      if (story?.hash === hash && story.backlog === backlog) yield { run, story };
    }
  }

  /** A revert does no work on its story. */
  private async storiesOf(view: RunView): Promise<Map<string, FiledStory>> {
    const rules = await rulesOfRun(this.project, view);
    return rules?.task.kind === 'revert' ? new Map() : storiesOfRun(this.project, view, rules);
  }

  private async stepsOf(run: PastRun, id: string): Promise<StepsByRevision | undefined> {
    return (await (run.steps ??= readSteps(this.project, run.view.epoch).then(stepsByStory))).get(id);
  }
}
