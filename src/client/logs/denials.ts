import path from 'node:path';
import { readDenials } from '../../jobs/sandbox/denial-log.ts';
import { listFolder } from '../../system/files.ts';
import { type Project, runFolder, stepsFolder } from '../../system/home-layout.ts';
import { stepFoldersOf } from './command-runs.ts';

/** What the sandbox refused the jobs of a run, each thing once. */
export async function readRunDenials(project: Project, epoch: string): Promise<string[]> {
  const folder = stepsFolder(project, epoch);
  // The last teardown belongs to no step.
  const lines = new Set(await readDenials(runFolder(project, epoch)));
  for (const owner of await listFolder(folder))
    for (const step of await stepFoldersOf(path.join(folder, owner)))
      for (const line of await readDenials(step)) lines.add(line);
  return [...lines];
}
