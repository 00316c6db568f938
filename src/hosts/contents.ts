// What parcels hold, and how it gets into them and out again.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { masked } from '../activities/step.ts';
import type { RunFiles } from '../activities/workspace.ts';
import type { Rules } from '../domain/rules.ts';
import type { FiledStory } from '../domain/story.ts';
import { type Clone, openClone } from '../git/clone.ts';
import { git } from '../git/git.ts';
import { updateRefs } from '../git/refs.ts';
import { bringInFiles } from '../git/transfer.ts';
import { unlessMissing, writeAtomically } from '../home/files.ts';
import { readFrom } from '../jobs/read-log.ts';
import type { Site } from '../site/site.ts';

/** Texts by their path in the run's folder. */
export type Files = Record<string, string>;

/** What a guest needs before a story's first step. */
export interface Admission {
  rules: Rules;
  story: FiledStory;
  tip: string;
  work?: string;
}

/** What it needs before each step. */
export interface Supplies {
  tip: string;
  notes?: string;
  exhibits: Files;
}

/** What it hands back after each step. */
export interface Yield {
  work?: string;
  files: Files;
  /** Where the run's folder is on the guest. */
  folder: string;
}

/** What people and later steps read. A job's own records name processes, and mean nothing elsewhere. */
const EVIDENCE = /^(step\.json|progress\.jsonl|[^.].*\.(md|log))$/;
export const NOTES_FILE = 'notes.json';
const LOG_BYTES = 256 * 1024;
const RECEIVED_REF = 'refs/tidemill/received';

/** The story's saved work, and every commit that must travel for it to be taken up. */
export async function savedWorkOf(
  { repository }: Site,
  story: FiledStory,
): Promise<{ work?: string; commits: string[] }> {
  const saved = await repository.savedWork.latest(story);
  if (!saved) return { commits: [] };
  const work = saved.work.commit;
  const earlier = saved.handover.beforeConflict?.commit;
  const lookUp = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${earlier ?? work}^{commit}`];
  const found = await git(lookUp, { cwd: repository.root, allow: [1] });
  return { work, commits: [work, found || work] };
}

/** Makes the story's saved work here what it is on the other machine. What that replaces keeps a ref. */
export async function takeOverWork(site: Site, story: FiledStory, work: string | undefined): Promise<void> {
  const { savedWork } = site.repository;
  if (work === undefined) return savedWork.abandon(story);
  await savedWork.adopt(story, work);
  const saved = await savedWork.latest(story);
  const earlier = saved?.handover.beforeConflict?.commit;
  if (earlier) await unpack(site, earlier).catch(() => undefined);
}

/** Copies a commit that has arrived into the private clone. The ref spares the next one the history that they share. */
export async function unpack(site: Site, commit: string): Promise<void> {
  const clone = await cloneOf(site);
  await bringInFiles(clone, [commit]);
  await updateRefs(clone.gitDir, clone.inClone, [{ ref: RECEIVED_REF, to: commit }]);
}

export function cloneOf({ repository }: Site): Promise<Clone> {
  return openClone(repository.root, path.dirname(repository.gitDir));
}

/** The records, exhibits and logs at or below a folder of the run. Of a log, only the end. */
export async function evidenceIn(run: RunFiles, folder: string): Promise<Files> {
  const files: Files = {};
  for (const name of (await unlessMissing(readdir(folder, { recursive: true }))) ?? []) {
    if (!EVIDENCE.test(path.basename(name))) continue;
    const file = path.join(folder, name);
    const content = await readFrom(file, /\.(log|jsonl)$/.test(name) ? -LOG_BYTES : 0).catch(() => undefined);
    if (content) files[path.relative(run.folder, file)] = masked(content.toString());
  }
  return files;
}

/** Writes only below `folder`, whatever the paths say. */
export async function writeFiles(run: RunFiles, folder: string, files: Files): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(run.folder, name);
    if (file.startsWith(`${folder}${path.sep}`) && EVIDENCE.test(path.basename(file)))
      await writeAtomically(file, text);
  }
}
