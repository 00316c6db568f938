// What waits for the person across runs. `status` loads this, so it keeps clear of zod and execa.
import path from 'node:path';
import type { PullRequestView } from '../../domain/pull-requests.ts';
import type { LedgerEntry } from '../../repository/records/ledger.ts';
import { readJson, writeJson } from '../../system/files.ts';
import type { Project } from '../../system/home-layout.ts';
import type { Status } from '../runs/read-status.ts';
import { readBranchEnds } from './branch-ends.ts';
import type { UnacceptedStory } from './standing-stories.ts';

export interface Outstanding {
  /** The landed stories of all runs that the base lacks, or lacks a revision of, in the order in which they landed. */
  unaccepted: UnacceptedStory[];
  /** The ids of the stories that the base still has, although they have been reverted. */
  unacceptedReverts: string[];
  /** The open entries of the ledger. */
  deferred: LedgerEntry[];
  /** Of all runs, oldest first, as they were last seen. */
  pullRequests: PullRequestView[];
}

export type FullStatus = Status & Outstanding;

/** Raise it when `Outstanding` changes. */
const CACHE_VERSION = 2;

export async function withOutstanding(status: Status): Promise<FullStatus> {
  return { ...status, ...(await readOutstanding(status.project, status)) };
}

/** As git has it now. The history is read again only when a branch or a record has moved. */
export async function readOutstanding(project: Project, latest?: Status): Promise<Outstanding> {
  const ends = await readBranchEnds(project, latest?.rules);
  if (ends.every(({ proven, records }) => !proven && !records.some(Boolean)))
    return { unaccepted: [], unacceptedReverts: [], deferred: [], pullRequests: [] };
  const file = path.join(project.folder, 'outstanding.json');
  const key = JSON.stringify([CACHE_VERSION, ends]);
  const cached = await readJson<{ key: string; outstanding: Outstanding }>(file);
  if (cached?.key === key) return cached.outstanding;

  const { readLandedWork } = await import('./standing-stories.ts');
  const { outstanding } = await readLandedWork(project, ends, latest?.view);
  // A project that has no run has no folder either, and a full disk must not hide the status.
  if (latest?.rules) await writeJson(file, { key, outstanding }).catch(() => undefined);
  return outstanding;
}
