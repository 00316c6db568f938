import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { RunView } from '../domain/view.ts';
import { listFolder, readJson, unlessMissing } from '../home/files.ts';
import { type Project, receiptFile, runFolder, runsFolder } from '../home/layout.ts';

/** A run that has a folder in Tidemill's home. Without a receipt, only Temporal knows how it stands. */
export interface KeptRun {
  epoch: string;
  startedAt: number;
  receipt: RunView | undefined;
}

/** Newest first. */
export async function listKeptRuns(project: Project): Promise<KeptRun[]> {
  const names = await listFolder(runsFolder(project));
  const runs = await Promise.all(
    names.filter((name) => !name.startsWith('.')).map((epoch) => keptRun(project, epoch)),
  );
  return runs.sort((a, b) => b.startedAt - a.startedAt);
}

export function readReceipt(project: Project, epoch: string): Promise<RunView | undefined> {
  return readJson<RunView>(receiptFile(project, epoch));
}

/** A file that a view names, such as an ask's evidence. */
export function runFile(project: Project, epoch: string, file: string): string {
  return path.join(runFolder(project, epoch), file);
}

async function keptRun(project: Project, epoch: string): Promise<KeptRun> {
  const receipt = await readReceipt(project, epoch);
  if (receipt) return { epoch, startedAt: receipt.startedAt, receipt };
  const folder = await unlessMissing(stat(runFolder(project, epoch)));
  // Some file systems keep no birth time.
  return { epoch, startedAt: folder ? folder.birthtimeMs || folder.mtimeMs : 0, receipt };
}
