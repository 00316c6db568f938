import path from 'node:path';
import type { CallRecord, ProofRecord, StepRecord } from '../../domain/evidence.ts';
import { safeName } from '../../domain/text.ts';
import { listFolder, readJson } from '../../system/files.ts';
import { type Project, stepsFolder } from '../../system/home-layout.ts';

export type StoredStep = StepRecord & { folder: string };
export type CallStep = CallRecord & { folder: string };
export type ProofStep = ProofRecord & { folder: string };

/** Every step of a run, oldest first. */
export async function readSteps(project: Project, epoch: string): Promise<StoredStep[]> {
  const folder = stepsFolder(project, epoch);
  return stepsOfOwners(folder, await listFolder(folder));
}

/** The steps of one story's own workflows, oldest first. */
export async function readStorySteps(project: Project, epoch: string, story: string): Promise<StoredStep[]> {
  const folder = stepsFolder(project, epoch);
  const owners = await listFolder(folder);
  const own = owners.filter((owner) => owner.replace(/~\d+$/, '') === `story-${safeName(story)}`);
  return stepsOfOwners(folder, own);
}

export function isCall(step: StoredStep): step is CallStep {
  return step.kind === 'call';
}

export function isProof(step: StoredStep): step is ProofStep {
  return step.kind === 'proof';
}

async function stepsOfOwners(folder: string, owners: string[]): Promise<StoredStep[]> {
  const steps: StoredStep[] = [];
  // One owner at a time, since a large run has more steps than a process may have open files.
  for (const owner of owners) steps.push(...(await stepsIn(path.join(folder, owner))));
  return steps.sort((a, b) => a.startedAt - b.startedAt);
}

async function stepsIn(owner: string): Promise<StoredStep[]> {
  const folders = (await listFolder(owner)).map((name) => path.join(owner, name));
  const steps = await Promise.all(
    folders.map(async (folder) => {
      const record = await readJson<StepRecord>(path.join(folder, 'step.json'));
      return record ? [{ ...record, folder }] : [];
    }),
  );
  return steps.flat();
}
