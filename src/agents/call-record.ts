import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import type { CallEnding } from '../domain/call-result.ts';
import type { Progress } from '../domain/evidence.ts';
import { clip, messageOf, oneLine, withoutControls } from '../domain/text.ts';
import type { Conversation } from '../jobs/job.ts';
import { readJson, writeJson } from '../system/files.ts';
import type { ReportedUsage } from './usage.ts';

const TEXT_LENGTH = 4000;
const PROGRESS_BYTES = 4 * 1024 * 1024;
/** Deeper than any reply, and far from overflowing the stack. */
const DEPTH = 20;

/** What the agent has told so far. It is saved as it changes, so a call lost to a reboot has one too. */
export interface AgentRecord {
  sessionId?: string;
  spent?: ReportedUsage;
  outcome?: CallEnding;
  /** Whether the conversation ended the job. To the job, that looks the same as being stopped by the worker. */
  endedByAttendant?: boolean;
}

export async function readRecord(folder: string): Promise<AgentRecord> {
  return (await readJson<AgentRecord>(recordFile(folder))) ?? {};
}

/** Writes a call's record and its progress, masked and in order. A write that fails ends the call. */
export class Recorder {
  readonly record: AgentRecord = {};
  private readonly conversation: Conversation;
  private progressBytes = 0;
  private writes = Promise.resolve();
  private failure: Error | undefined;

  constructor(conversation: Conversation) {
    this.conversation = conversation;
    // Without the file, `logs` would show the CLI's raw events.
    this.writeProgress('');
  }

  update(change: AgentRecord): void {
    const masked = maskStrings(change, (text) => this.conversation.mask(text));
    Object.assign(this.record, masked);
    this.enqueue(() => writeJson(recordFile(this.conversation.folder), this.record));
  }

  log(kind: Progress['kind'], raw: string): void {
    if (this.progressBytes > PROGRESS_BYTES) return;
    // Masking comes before cutting, which could leave a part of a secret.
    const masked = this.conversation.mask(withoutControls(raw)).trim();
    if (!masked) return;
    this.append(kind, kind === 'text' ? clip(masked, TEXT_LENGTH) : oneLine(masked, 300));
    if (this.progressBytes > PROGRESS_BYTES) this.append('notice', 'Further progress is not recorded.');
  }

  async flush(): Promise<void> {
    await this.writes;
    if (this.failure) throw this.failure;
  }

  private append(kind: Progress['kind'], text: string): void {
    this.writeProgress(`${JSON.stringify({ at: Date.now(), kind, text } satisfies Progress)}\n`);
  }

  private writeProgress(lines: string): void {
    this.progressBytes += Buffer.byteLength(lines);
    this.enqueue(() => appendFile(path.join(this.conversation.folder, 'progress.jsonl'), lines));
  }

  private enqueue(write: () => Promise<void>): void {
    this.writes = this.writes.then(write).catch((error: unknown) => {
      this.failure ??= new Error(messageOf(error));
      this.conversation.end();
    });
  }
}

/** Masks each string by itself, since in JSON text escapes would hide a secret. */
export function maskStrings<T>(value: T, mask: (text: string) => string): T {
  const visit = (item: unknown, depth: number): unknown => {
    if (typeof item === 'string') return mask(item);
    if (typeof item !== 'object' || item === null) return item;
    if (depth > DEPTH) return null;
    if (Array.isArray(item)) return item.map((element) => visit(element, depth + 1));
    return Object.fromEntries(Object.entries(item).map(([key, field]) => [key, visit(field, depth + 1)]));
  };
  return visit(value, 0) as T;
}

function recordFile(folder: string): string {
  return path.join(folder, 'agent.json');
}
