import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync, rmSync } from 'node:fs';
import { hasCode } from '../system/files.ts';

const CHUNK_BYTES = 64 * 1024;
/** All that a pipe can hold. To read on until it is empty could be to read for ever. */
const MOST_BYTES = 1024 * 1024;
const LONGEST_WAIT_MS = 16;

/**
 * A pipe for a command's output. Node's own pipes are sockets, which two streams cannot share, and which Linux does not
 * let a program open as `/dev/stderr`.
 *
 * It is polled, and not left to the event loop. macOS tells kqueue of a write to a FIFO only once that write has
 * returned (`fifo_write` in XNU), so one that is larger than the buffer would wait for a reader that nothing wakes.
 */
export class NamedPipe {
  readonly writer: number;
  /** While it is set, the command waits once the pipe is full. */
  isPaused = false;
  private isClosed = false;
  private readonly reader: number;
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  private readonly listeners: ((chunk: Buffer) => void)[] = [];

  /** The files are gone again when this returns. */
  static pair(first: string, second: string): [NamedPipe, NamedPipe] {
    execFileSync('mkfifo', ['-m', '600', first, second], { stdio: 'pipe' });
    return [new NamedPipe(first), new NamedPipe(second)];
  }

  private constructor(file: string) {
    this.reader = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writer = openSync(file, constants.O_WRONLY);
    rmSync(file);
    this.poll(0);
  }

  onData(listener: (chunk: Buffer) => void): void {
    this.listeners.push(listener);
  }

  /** Passes on what it holds now, paused or not. */
  drain(): void {
    for (let total = 0, bytes = 1; bytes > 0 && total < MOST_BYTES; total += bytes) bytes = this.read();
  }

  close(): void {
    this.isClosed = true;
    closeSync(this.reader);
    closeSync(this.writer);
  }

  /** Looks again at once while output flows, and ever less often while none does. */
  private poll(waitedMs: number): void {
    if (this.isClosed) return;
    if (!this.isPaused && this.read() > 0) return void setImmediate(() => this.poll(0));
    const waitMs = Math.min(waitedMs + 1, LONGEST_WAIT_MS);
    setTimeout(() => this.poll(waitMs), waitMs);
  }

  private read(): number {
    let bytes: number;
    try {
      bytes = readSync(this.reader, this.buffer);
    } catch (error) {
      if (hasCode(error, 'EAGAIN')) return 0;
      throw error;
    }
    const chunk = Buffer.from(this.buffer.subarray(0, bytes));
    for (const listener of this.listeners) listener(chunk);
    return bytes;
  }
}
