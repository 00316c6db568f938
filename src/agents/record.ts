import path from 'node:path';
import { readJson, writeJson } from '../home/files.ts';
import type { Outcome } from './adapter.ts';
import type { Spent } from './usage.ts';

/** What the agent has told so far. It is saved as it changes, so a call lost to a reboot has one too. */
export interface CallRecord {
  sessionId?: string;
  spent?: Spent;
  outcome?: Outcome;
  /** Tells this from being ended by Tidemill, which looks the same to the job. */
  endedByAttendant?: boolean;
}

export async function readRecord(folder: string): Promise<CallRecord> {
  return (await readJson<CallRecord>(recordFile(folder))) ?? {};
}

export function writeRecord(folder: string, record: CallRecord): Promise<void> {
  return writeJson(recordFile(folder), record);
}

function recordFile(folder: string): string {
  return path.join(folder, 'agent.json');
}
