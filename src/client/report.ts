import { describeAgent } from '../agents/describe-abilities.ts';
import type { Rules } from '../domain/rules.ts';
import type { Ask, RunView } from '../domain/run-view.ts';
import { agentsOf } from '../settings/index.ts';
import type { Block } from './report/blocks.ts';
import type { Report } from './report/report.ts';
import { storyBlocks } from './report/story.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { chooseRun, findStory, listRuns } from './runs/past-runs.ts';
import { readStatus, type ShownPhase, stateOf, type Status } from './runs/read-status.ts';
import { readSteps } from './runs/steps.ts';
import { storyIn } from './runs/stories.ts';

/** The report on the current or last run, or on the one whose id starts with `runId`. */
export async function readReport(where: Where, runId?: string): Promise<Report> {
  const project = await findProject(where);
  const status = await readStatus(project, await chooseRun(project, runId));
  const steps = await readSteps(project, status.view.epoch);
  return { status, steps, agentLimits: status.rules ? agentLimits(status.rules) : [], now: Date.now() };
}

/** The runs of a project, newest first. */
export async function listRunViews(
  where: Where,
): Promise<{ branch: string; runs: (RunView & { state: ShownPhase })[] }> {
  const project = await findProject(where);
  const runs = (await listRuns(project)).map(async (run) => ({ ...run.view, state: await stateOf(run) }));
  return { branch: project.branch, runs: await Promise.all(runs) };
}

/** One story in full, from the last run that worked on it. */
export async function showStory(
  where: Where,
  id: string,
): Promise<{ status: Status; isLatestRun: boolean; blocks: Block[]; asks: Ask[] }> {
  const { run, latest, status, steps } = await findStory(await findProject(where), id);
  const blocks = await storyBlocks(status, storyIn(status.view, id), steps, Date.now());
  const asks = status.view.asks.filter(({ story }) => story === id);
  return { status, isLatestRun: run === latest, blocks, asks };
}

function agentLimits({ repositories }: Rules): string[] {
  const agents = Object.values(repositories).flatMap(({ settings }) => agentsOf(settings));
  const remarks = agents
    .map(describeAgent)
    .flatMap(({ label, gaps }) => (gaps.length > 0 ? [`${label} ${gaps.join('; ')}.`] : []));
  return [...new Set(remarks)];
}
