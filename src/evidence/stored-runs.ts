import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Rules } from '../domain/rules.ts';
import type { RunView } from '../domain/run-view.ts';
import type { FiledStory } from '../domain/story.ts';
import { loadRules } from '../settings/rules/stored-rules.ts';
import { listFolder, readJson, readJsonFiles, unlessMissing } from '../system/files.ts';
import {
  finalViewFile,
  type Project,
  rulesFile,
  runFolder,
  runsFolder,
  storiesFolder,
} from '../system/home-layout.ts';

/** A run that has a folder in Tidemill's home. Without a final view, only Temporal knows how it stands. */
export interface StoredRun {
  epoch: string;
  startedAt: number;
  finalView: RunView | undefined;
}

/** Newest first. */
export async function listStoredRuns(project: Project): Promise<StoredRun[]> {
  const names = await listFolder(runsFolder(project));
  const runs = await Promise.all(
    names.filter((name) => !name.startsWith('.')).map((epoch) => storedRun(project, epoch)),
  );
  return runs.sort((a, b) => b.startedAt - a.startedAt);
}

/** Read from the home, so that it takes no server. A run that a crash cut short counts. */
export async function hasOpenRun(project: Project): Promise<boolean> {
  const [latest] = await listStoredRuns(project);
  return latest !== undefined && latest.finalView === undefined;
}

export function readFinalView(project: Project, epoch: string): Promise<RunView | undefined> {
  return readJson<RunView>(finalViewFile(project, epoch));
}

/** A file that a view names, such as an ask's evidence. */
export function runFile(project: Project, epoch: string, file: string): string {
  return path.join(runFolder(project, epoch), file);
}

export async function rulesOfRun(project: Project, { rules }: RunView): Promise<Rules | undefined> {
  return existsSync(rulesFile(project, rules)) ? loadRules(project, rules) : undefined;
}

export async function storiesOfRun(
  project: Project,
  view: RunView,
  rules?: Rules,
): Promise<Map<string, FiledStory>> {
  const added = await readJsonFiles<FiledStory>(storiesFolder(project, view.epoch));
  const pinned = rules?.backlog.stories.map((story) => ({ ...story, backlog: rules.backlog.path })) ?? [];
  return new Map([...pinned, ...added].map((story) => [story.id, story]));
}

async function storedRun(project: Project, epoch: string): Promise<StoredRun> {
  const finalView = await readFinalView(project, epoch);
  if (finalView) return { epoch, startedAt: finalView.startedAt, finalView };
  const folder = await unlessMissing(stat(runFolder(project, epoch)));
  // Some file systems keep no birth time.
  return { epoch, startedAt: folder ? folder.birthtimeMs || folder.mtimeMs : 0, finalView };
}
