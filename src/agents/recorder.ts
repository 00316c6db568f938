import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import { clip, messageOf, oneLine, withoutControls } from '../domain/text.ts';
import type { Conversation } from '../jobs/job.ts';
import type { Progress } from './call.ts';
import { maskStrings } from './json.ts';
import { type AgentRecord, writeRecord } from './record.ts';

const TEXT_LENGTH = 4000;
const PROGRESS_BYTES = 4 * 1024 * 1024;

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
    Object.assign(
      this.record,
      maskStrings(change, (text) => this.conversation.mask(text)),
    );
    this.enqueue(() => writeRecord(this.conversation.folder, this.record));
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
