import path from 'node:path';
import { readJson, writeJson } from '../home/files.ts';
import type { Outcome } from './adapter.ts';
import type { Spent } from './usage.ts';

/** What the agent has told so far. It is saved as it changes, so a call lost to a reboot has one too. */
export interface AgentRecord {
  sessionId?: string;
  spent?: Spent;
  outcome?: Outcome;
  /** Tells this from being ended by Tidemill, which looks the same to the job. */
  endedByAttendant?: boolean;
}

export async function readRecord(folder: string): Promise<AgentRecord> {
  return (await readJson<AgentRecord>(recordFile(folder))) ?? {};
}

export function writeRecord(folder: string, record: AgentRecord): Promise<void> {
  return writeJson(recordFile(folder), record);
}

function recordFile(folder: string): string {
  return path.join(folder, 'agent.json');
}
