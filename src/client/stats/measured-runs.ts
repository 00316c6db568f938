import { type RunFigures, readFigures } from '../../evidence/run-figures.ts';
import { listStoredRuns, rulesOfRun, type StoredRun } from '../../evidence/stored-runs.ts';
import type { Project } from '../../system/home-layout.ts';
import { projectsOf, seenFrom } from '../../system/projects.ts';
import { locateCheckout } from '../../system/repository-id.ts';
import { readBranchEnds } from '../landed/branch-ends.ts';
import { landedIn } from '../landed/standing-stories.ts';
import { type StoryRecord, storyRecords } from './story-records.ts';

export interface MeasuredRun extends StoredRun {
  branch: string;
  figures: RunFigures;
}

/** The runs on all of the repository's integration branches, oldest first, and the stories that they worked on. */
export async function measureRepository(
  project: Project,
): Promise<{ runs: MeasuredRun[]; records: StoryRecord[] }> {
  const checkout = await locateCheckout(project.root);
  const projects = checkout ? await projectsOf(project.home, checkout) : [project];
  const branches = await Promise.all(projects.map((each) => measureBranch(seenFrom(each, project.root))));
  return {
    runs: branches.flatMap(({ runs }) => runs).sort((a, b) => a.startedAt - b.startedAt),
    records: branches.flatMap(({ records }) => records),
  };
}

async function measureBranch(project: Project): Promise<{ runs: MeasuredRun[]; records: StoryRecord[] }> {
  const runs: MeasuredRun[] = [];
  for (const run of (await listStoredRuns(project)).reverse())
    runs.push({ ...run, branch: project.branch, figures: await readFigures(project, run) });
  const view = runs.findLast(({ finalView }) => finalView)?.finalView;
  const ends = await readBranchEnds(project, view && (await rulesOfRun(project, view)));
  const landed = (await Promise.all(ends.map(landedIn))).flat();
  const figures = runs.map((run) => run.figures);
  return { runs, records: storyRecords(figures, landed) };
}
