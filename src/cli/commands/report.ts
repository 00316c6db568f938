import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { listRunViews, readReport } from '../../client/report.ts';
import { formatCost, formatSpan, formatTime } from '../../client/report/format-values.ts';
import { reportMarkdown } from '../../client/report/markdown.ts';
import { reportJson } from '../../client/report/report-json.ts';
import { isoTime } from '../../client/report/status-json.ts';
import { progressOf } from '../../client/report/summaries.ts';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import { offlinePage } from '../../web/document.ts';
import { print, printJson } from '../output.ts';
import { columns } from '../views/columns.ts';

export interface ReportOptions {
  dir: string;
  html?: string;
  json?: boolean;
  run?: string;
  list?: boolean;
}

export async function reportCommand({ dir, html, json, run, list }: ReportOptions): Promise<void> {
  if (list) await printRuns(dir, json);
  else if (html !== undefined) await writePage(path.resolve(dir, html), await offlinePage(dir, run));
  else if (json) printJson(reportJson(await readReport(dir, run)));
  else print(reportMarkdown(await readReport(dir, run)));
}

async function printRuns(dir: string, json?: boolean): Promise<void> {
  const { branch, runs } = await listRunViews(dir);
  if (json) {
    const entries = runs.map(({ epoch, state, startedAt, endedAt, exitCode = null, usage }) => {
      return { id: epoch, state, startedAt: isoTime(startedAt), endedAt: isoTime(endedAt), exitCode, usage };
    });
    return printJson({ version: 1, runs: entries });
  }
  if (runs.length === 0) return print(`No run yet on ${branch}.`);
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
