import { listBacklog } from '../client/backlog.ts';
import { readLogs } from '../client/logs.ts';
import { readPlans } from '../client/plan.ts';
import { readReport, showStory } from '../client/report.ts';
import { backlogJson } from '../client/report/backlog-json.ts';
import { earlierRunText, logLines } from '../client/report/log-lines.ts';
import { renderMarkdown, reportMarkdown } from '../client/report/markdown.ts';
import { plansJson } from '../client/report/plans-json.ts';
import { noRunJson, statusJson } from '../client/report/status-json.ts';
import { readStats } from '../client/stats.ts';
import { getStatus, readAskEvidence } from '../client/status.ts';
import { Refusal } from '../domain/refusal.ts';
import { fenced } from '../domain/text.ts';
import { ASK_ID, BACKLOG_FILE, jsonLines, type McpTool, STORY_ID, textArgument, tool } from './tool.ts';

export const READING_TOOLS: Record<string, McpTool> = {
  backlog: tool(
    "The backlog's stories, with their order and waves. A story that has landed is open here until it is accepted.",
    { file: BACKLOG_FILE },
    async ({ file }, { dir }) => {
      const { backlog, waves } = await listBacklog({ dir, file });
      return jsonLines(backlogJson(backlog, waves));
    },
  ),

  status: tool(
    'The current or last run: its open asks, the state of each story, the cost, and what is not yet accepted.',
    {},
    async (_, { dir }) => {
      const reading = await getStatus(dir);
      const json =
        reading.kind === 'no-run' ? noRunJson(reading.services, reading) : statusJson(reading.status);
      // The asks must be on the first page.
      return jsonLines({ run: json.run, asks: json.asks, ...json });
    },
  ),

  evidence: tool(
    'The plan, diff or output that an open ask is about.',
    { ask: ASK_ID },
    async ({ ask: id }, { dir }) => {
      const reading = await getStatus(dir);
      const status = reading.kind === 'no-run' ? undefined : reading.status;
      const ask = status?.view.asks.find((open) => open.id === id);
      if (!status || !ask)
        throw new Refusal({ cause: `There is no open ask "${id}".`, remedy: '`status` lists them.' });
      const evidence = await readAskEvidence(status, ask);
      return evidence ? `${ask.text}\n\n${fenced(evidence.text)}` : ask.text;
    },
  ),

  show: tool(
    'One story in full: its plan, its attempts, the evidence for each criterion, and its diff.',
    { story: STORY_ID },
    async ({ story }, { dir, say }) => {
      const { status, isLatestRun, blocks } = await showStory(dir, story);
      if (!isLatestRun) say(earlierRunText(status.view.startedAt, story));
      return renderMarkdown(blocks);
    },
  ),

  logs: tool(
    "What a story's agents and checks have done so far, oldest first.",
    { story: STORY_ID },
    async ({ story }, { dir }) => {
      const lines: string[] = [];
      for await (const entries of readLogs(dir, story, false)) lines.push(...entries.flatMap(logLines));
      return lines.join('\n');
    },
  ),

  plans: tool(
    "The plans of the current or last run's stories that are still to do, with an estimate of calls, cost and time.",
    {},
    async (_, { dir }) => {
      const reading = await getStatus(dir);
      return jsonLines(
        plansJson(reading.kind === 'no-run' ? { stories: [] } : await readPlans(reading.status)),
      );
    },
  ),

  report: tool(
    'What a run landed, what it did not and why, with the evidence, the decisions and the cost.',
    { run: textArgument("An earlier run's id, as `history` in `stats` gives it").optional() },
    async ({ run }, { dir }) => reportMarkdown(await readReport(dir, run)),
  ),

  stats: tool(
    "Outcomes, cost and time across this repository's runs, by agent, model and role; what turns work down; flaky checks; waits for people.",
    {},
    async (_, { dir }) => jsonLines(await readStats(dir)),
  ),
};
