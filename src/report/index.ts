import { describeAgent } from '../agents/index.ts';
import type { Rules } from '../domain/rules.ts';
import type { Project } from '../home/layout.ts';
import { chooseRun } from '../runs/history.ts';
import { readStatus } from '../runs/status.ts';
import { readSteps } from '../runs/steps.ts';
import { agentsOf } from '../settings/index.ts';
import { renderMarkdown } from './markdown.ts';
import { detailBlocks, overviewBlocks, type Report } from './report.ts';

/** The report on the current or last run, or on the one whose id starts with `runId`. */
export async function readReport(project: Project, runId?: string): Promise<Report> {
  const status = await readStatus(project, await chooseRun(project, runId));
  const steps = await readSteps(project, status.view.epoch);
  return { status, steps, agentLimits: status.rules ? agentLimits(status.rules) : [], now: Date.now() };
}

export async function reportMarkdown(project: Project, runId?: string): Promise<string> {
  const report = await readReport(project, runId);
  return renderMarkdown([...overviewBlocks(report), ...detailBlocks(report)]);
}

function agentLimits({ repositories }: Rules): string[] {
  const agents = Object.values(repositories).flatMap(({ settings }) => agentsOf(settings));
  const remarks = agents
    .map(describeAgent)
    .flatMap(({ label, gaps }) => (gaps.length > 0 ? [`${label} ${gaps.join('; ')}.`] : []));
  return [...new Set(remarks)];
}
