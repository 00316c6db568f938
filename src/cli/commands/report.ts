import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import type { Project } from '../../home/layout.ts';
import { formatCost, formatSpan, formatTime } from '../../report/format.ts';
import { renderHtml } from '../../report/html.ts';
import { readReport, reportMarkdown } from '../../report/index.ts';
import { progressOf } from '../../report/remarks.ts';
import { reportJson } from '../../report/report-json.ts';
import { isoTime } from '../../report/status-json.ts';
import { findProject } from '../../rules/project.ts';
import { listRuns } from '../../runs/history.ts';
import { stateOf } from '../../runs/status.ts';
import { print, printJson } from '../output.ts';
import { columns } from '../views/columns.ts';

export interface ReportOptions {
  dir: string;
  html?: string;
  json?: boolean;
  run?: string;
  list?: boolean;
}

export async function report({ dir, html, json, run, list }: ReportOptions): Promise<number> {
  const project = await findProject(dir);
  if (list) await printRuns(project, json);
  else if (html !== undefined)
    await writePage(path.resolve(dir, html), renderHtml(await readReport(project, run)));
  else if (json) printJson(reportJson(await readReport(project, run)));
  else print(await reportMarkdown(project, run));
  return 0;
}

async function printRuns(project: Project, json?: boolean): Promise<void> {
  const found = await listRuns(project);
  const runs = await Promise.all(found.map(async (run) => ({ ...run.view, state: await stateOf(run) })));
  if (json) {
    const entries = runs.map(({ epoch, state, startedAt, endedAt, exitCode = null, usage }) => {
      return { id: epoch, state, startedAt: isoTime(startedAt), endedAt: isoTime(endedAt), exitCode, usage };
    });
    return printJson({ version: 1, runs: entries });
  }
  if (runs.length === 0) return print(`No run yet on ${project.branch}.`);
  const rows = runs.map((run) => [
    run.epoch,
    formatTime(run.startedAt),
    formatSpan(run, Date.now()),
    run.state,
    progressOf(run),
    formatCost(run.usage),
  ]);
  print(columns([['RUN', 'STARTED', 'TIME', 'STATE', 'STORIES', 'COST'], ...rows]).join('\n'));
}

async function writePage(file: string, page: string): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, page);
  } catch (error) {
    throw new Refusal({
      file,
      cause: `The report cannot be written: ${messageOf(error)}`,
      remedy: 'Give --html another file.',
    });
  }
  print(`Wrote ${file}`);
}
