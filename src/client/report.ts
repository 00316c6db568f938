import { describeAgent } from '../agents/describe-abilities.ts';
import type { Rules } from '../domain/rules.ts';
import type { Ask, RunView } from '../domain/run-view.ts';
import { readSteps, stepsByStory } from '../evidence/steps.ts';
import { agentsOf } from '../settings/index.ts';
import type { Project } from '../system/home-layout.ts';
import { landedWorkOf } from './landed/standing-stories.ts';
import type { Block } from './report/blocks.ts';
import { withCitableCommits } from './report/citations.ts';
import type { Report } from './report/report.ts';
import { summariseSandbox } from './report/sandbox.ts';
import { accountOfRow, readAccounts, type StoryAccount } from './report/story-account.ts';
import { storyBlocks } from './report/story.ts';
import { readRunDenials } from './logs/denials.ts';
import { findProject, type Where } from './runs/find-project.ts';
import type { Run } from './runs/find-run.ts';
import { chooseRun, findStory, listRuns } from './runs/past-runs.ts';
import { readStatus, type ShownPhase, stateOf, type Status } from './runs/read-status.ts';
import { storyIn } from './runs/stories.ts';

/** The report on the current or last run, or on the one whose id starts with `runId`. */
export async function readReport(where: Where, runId?: string): Promise<Report> {
  const project = await findProject(where);
  const runs = await listRuns(project);
  return reportOn(await readStatus(project, chooseRun(project, runs, runId)), runs);
}

/** `runs` are all of the project's, newest first. */
export async function reportOn(own: Status, runs: Run[]): Promise<Report> {
  const { project } = own;
  const steps = await readSteps(project, own.view.epoch);
  const { work, roots } = await landedWorkOf(project, runs[0]?.view ?? own.view);
  const status = { ...own, ...work.outstanding };
  const accounts = await readAccounts(status, steps, work);
  const limits = status.rules ? agentLimits(status.rules) : [];
  const sandbox =
    status.rules && summariseSandbox(status.rules, await readRunDenials(project, own.view.epoch));
  return withCitableCommits(
    { status, steps, accounts, agentLimits: limits, sandbox, now: Date.now() },
    roots,
  );
}

/** The runs of a project, newest first. */
export async function listRunViews(
  where: Where,
): Promise<{ branch: string; runs: (RunView & { state: ShownPhase })[] }> {
  const project = await findProject(where);
  const runs = (await listRuns(project)).map(async (run) => ({ ...run.view, state: await stateOf(run) }));
  return { branch: project.branch, runs: await Promise.all(runs) };
}

/** One story in full, with its revisions, as the last run that worked on it left it. */
export async function showStory(
  where: Where,
  id: string,
): Promise<{ status: Status; isLatestRun: boolean; blocks: Block[]; asks: Ask[] }> {
  const { status, account, isLatestRun } = await readStoryAccount(await findProject(where), id);
  const blocks = await storyBlocks(status, storyIn(status.view, id), account, Date.now());
  const asks = status.view.asks.filter(({ story }) => story === id);
  return { status, isLatestRun, blocks, asks };
}

/** With the status of the last run that worked on the story. */
export async function readStoryAccount(
  project: Project,
  id: string,
  runs?: Run[],
): Promise<{ status: Status; isLatestRun: boolean; account: StoryAccount }> {
  const { run, latest, status: own } = await findStory(project, id, runs);
  const { work, roots } = await landedWorkOf(project, latest.view);
  const steps = stepsByStory(await readSteps(project, own.view.epoch)).get(id) ?? new Map<undefined, never>();
  const whole = { status: own, steps: [], accounts: [await accountOfRow(own, id, steps, work)] as const };
  const { status, accounts } = await withCitableCommits(whole, roots);
  return { status, isLatestRun: run === latest, account: accounts[0] };
}

function agentLimits({ repositories }: Rules): string[] {
  const agents = Object.values(repositories).flatMap(({ settings }) => agentsOf(settings));
  const remarks = agents
    .map(describeAgent)
    .flatMap(({ label, gaps }) => (gaps.length > 0 ? [`${label} ${gaps.join('; ')}.`] : []));
  return [...new Set(remarks)];
}
