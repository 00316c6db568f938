import { closeSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';

const MAX_TAIL_BYTES = 4 * 1024 * 1024;
const SMALLEST_LIMIT = 256;

/**
 * A file that is always up to date and never above its limit: when it is full, its middle is cut out.
 * Writes are synchronous, so a command that prints faster than the disk takes it waits, and no memory grows.
 */
export class CappedLog {
  private readonly fd: number;
  private readonly limit: number;
  private readonly headBytes: number;
  private readonly tailBytes: number;
  private tail: Buffer | undefined;
  private size = 0;
  private received = 0;

  constructor(file: string, limit: number) {
    this.fd = openSync(file, 'w+');
    this.limit = Math.max(limit, SMALLEST_LIMIT);
    this.headBytes = Math.floor(this.limit / 4);
    this.tailBytes = Math.min(this.headBytes, MAX_TAIL_BYTES);
  }

  write(bytes: Buffer): void {
    for (let rest = bytes; rest.length > 0;) {
      if (this.size === this.limit) this.cutMiddle();
      const part = rest.subarray(0, this.limit - this.size);
      this.append(part);
      this.received += part.length;
      rest = rest.subarray(part.length);
    }
  }

  close(): void {
    closeSync(this.fd);
  }

  private cutMiddle(): void {
    this.tail ??= Buffer.alloc(this.tailBytes);
    readSync(this.fd, this.tail, 0, this.tailBytes, this.size - this.tailBytes);
    this.size = this.headBytes;
    this.append(Buffer.from(`\n[${this.received - this.headBytes - this.tailBytes} bytes left out]\n`));
    this.append(this.tail);
    ftruncateSync(this.fd, this.size);
  }

  private append(bytes: Buffer): void {
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.fd, bytes, done, bytes.length - done, this.size + done);
    }
    this.size += bytes.length;
  }
}
