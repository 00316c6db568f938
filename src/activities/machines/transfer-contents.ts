// What transfers hold, and how it gets into them and out again.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { Rules } from '../../domain/rules.ts';
import type { FiledStory } from '../../domain/story.ts';
import { readFrom } from '../../jobs/read-log.ts';
import { copyFilesToClone } from '../../repository/git/copy-objects.ts';
import { git } from '../../repository/git/git.ts';
import { updateRefs } from '../../repository/git/refs.ts';
import type { KeptPlan } from '../../repository/records/plans.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { unlessMissing, writeAtomically } from '../../system/files.ts';
import type { RunFiles } from '../run-files.ts';
import { masked } from '../step.ts';

/** Texts by their path in the run's folder. */
export type TextFiles = Record<string, string>;

export interface TransferContents {
  /** What the other machine needs before a story's first step. */
  story: { rules: Rules; story: FiledStory; tip: string; work?: string; keptPlan?: KeptPlan };
  /** What it needs before each step. `exhibits` are the evidence files that the step reads. */
  step: { tip: string; notes?: string; remarks?: string; exhibits: TextFiles };
  /** What it hands back after each step. `folder` is where the run's folder is on that machine. */
  result: { work?: string; files: TextFiles; folder: string };
}

/** What people and later steps read. A job's own records name processes, and mean nothing elsewhere. */
const EVIDENCE = /^(step\.json|progress\.jsonl|[^.].*\.(md|log|command\.json))$/;
export const NOTES_FILE = 'notes.json';
const LOG_BYTES = 256 * 1024;
const RECEIVED_REF = 'refs/tidemill/received';

/** The story's saved work, and every commit that must be sent for it to be taken up. */
export async function savedWorkOf(
  repo: OpenRepository,
  story: FiledStory,
): Promise<{ work?: string; commits: string[] }> {
  const saved = await repo.git.savedWork.latest(story);
  if (!saved) return { commits: [] };
  const work = saved.work.commit;
  const earlier = saved.notes.beforeConflict?.commit;
  const lookUp = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${earlier ?? work}^{commit}`];
  const found = await git(lookUp, { cwd: repo.git.clone.root, allow: [1] });
  return { work, commits: [work, found || work] };
}

/** Makes the story's saved work here what it is on the other machine. What that replaces keeps a ref. */
export async function takeOverWork(
  repo: OpenRepository,
  story: FiledStory,
  work: string | undefined,
): Promise<void> {
  const { savedWork } = repo.git;
  if (work === undefined) return savedWork.abandon(story);
  await savedWork.adopt(story, work);
  const saved = await savedWork.latest(story);
  const earlier = saved?.notes.beforeConflict?.commit;
  if (earlier) await unpack(repo, earlier).catch(() => undefined);
}

/** Copies a commit that has arrived into the private clone. The ref spares the next one the history that they share. */
export async function unpack(repo: OpenRepository, commit: string): Promise<void> {
  const { clone } = repo.git;
  await copyFilesToClone(clone, [commit]);
  await updateRefs(clone.gitDir, clone.inClone, [{ ref: RECEIVED_REF, to: commit }]);
}

/** The records, evidence files and logs at or below a folder of the run. Of a log, only the end. */
export async function evidenceIn(run: RunFiles, folder: string): Promise<TextFiles> {
  const files: TextFiles = {};
  for (const name of (await unlessMissing(readdir(folder, { recursive: true }))) ?? []) {
    if (!EVIDENCE.test(path.basename(name))) continue;
    const file = path.join(folder, name);
    const content = await readFrom(file, /\.(log|jsonl)$/.test(name) ? -LOG_BYTES : 0).catch(() => undefined);
    if (content) files[path.relative(run.folder, file)] = masked(content.toString());
  }
  return files;
}

/** Writes only below `folder`, whatever the paths say. */
export async function writeFiles(run: RunFiles, folder: string, files: TextFiles): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(run.folder, name);
    if (file.startsWith(`${folder}${path.sep}`) && EVIDENCE.test(path.basename(file)))
      await writeAtomically(file, text);
  }
}
