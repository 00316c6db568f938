import path from 'node:path';
import { isOwnerOfStory } from '../domain/child-ids.ts';
import type { CallRecord, ProofRecord, StepRecord } from '../domain/evidence.ts';
import { listFolder, readJson } from '../system/files.ts';
import { type Project, stepsFolder } from '../system/home-layout.ts';

interface Stored {
  folder: string;
  /** In a report: the commit of the user's repository that has the change in `commit`. Empty if none has. */
  cited?: string;
}

export type StoredStep = StepRecord & Stored;
export type CallStep = CallRecord & Stored;
export type ProofStep = ProofRecord & Stored;
/** A story's steps by the id of their revision. Those of the story itself are under `undefined`. */
export type StepsByRevision = Map<string | undefined, StoredStep[]>;

/** Every step of a run, oldest first. */
export async function readSteps(project: Project, epoch: string): Promise<StoredStep[]> {
  const folder = stepsFolder(project, epoch);
  return stepsOfOwners(folder, await listFolder(folder));
}

/** The steps of one story's own workflows, oldest first. */
export async function readStorySteps(project: Project, epoch: string, story: string): Promise<StoredStep[]> {
  const folder = stepsFolder(project, epoch);
  const owners = await listFolder(folder);
  const own = owners.filter((owner) => isOwnerOfStory(owner, story));
  return stepsOfOwners(folder, own);
}

/** Each story's own steps and those of its merges. A merge belongs to the work that was done last before it. */
export function stepsByStory(steps: StoredStep[]): Map<string, StepsByRevision> {
  const stories = new Map<string, StepsByRevision>();
  const lastRevisions = new Map<string, string | undefined>();
  for (const step of steps) {
    if (step.story !== undefined) lastRevisions.set(step.story, step.revision);
    for (const id of step.story !== undefined ? [step.story] : isProof(step) ? (step.batch ?? []) : []) {
      const own = stories.get(id) ?? new Map<string | undefined, StoredStep[]>();
      const revision = lastRevisions.get(id);
      stories.set(id, own.set(revision, [...(own.get(revision) ?? []), step]));
    }
  }
  return stories;
}

export function isCall(step: StoredStep): step is CallStep {
  return step.kind === 'call';
}

/** Whether the call made a plan. */
export function isPlanning({ role, aboutTests, reply }: CallStep): boolean {
  return role === 'plan' && !aboutTests && reply?.outcome === 'ok';
}

export function isProof(step: StoredStep): step is ProofStep {
  return step.kind === 'proof';
}

/** Whether it is a merge whose checks passed. */
export function isMerged(step: StoredStep): boolean {
  return isProof(step) && step.of === 'merge' && !step.rejection;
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
