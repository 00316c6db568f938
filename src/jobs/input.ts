import { randomUUID } from 'node:crypto';
import { openSync, rmSync, writeSync } from 'node:fs';
import type { Job } from './job.ts';

/** What the command's stdin is connected to. */
export function stdinOf({ attendant, input }: Job): number | 'pipe' | 'ignore' {
  if (attendant) return 'pipe';
  return input === undefined ? 'ignore' : (namelessMemoryFile(Buffer.from(input)) ?? 'pipe');
}

/** Node's pipes are sockets, which Linux does not let a program open as `/dev/stdin`. */
function namelessMemoryFile(content: Buffer): number | undefined {
  const file = `/dev/shm/tidemill-${randomUUID()}`;
  try {
    const fd = openSync(file, 'wx+', 0o600);
    rmSync(file);
    return writeSync(fd, content, 0, content.length, 0) === content.length ? fd : undefined;
  } catch {
    return undefined;
  }
}
