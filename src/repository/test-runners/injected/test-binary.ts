import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { hideFromChildren } from './record.ts';

export interface BinaryRun {
  argv: string[];
  /** The stream that goes through `filter`. So does the other one if both lead to the same place, to keep their order. */
  stream: 'stdout' | 'stderr';
  /** Gets each line with its line break, one character for each byte, and gives what to print in its place. */
  filter: (line: string) => string;
  onEnd?: () => void;
}

// A server that a test left behind may hold the stream open for ever.
const DRAIN_MS = 1000;
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGQUIT'] as const;

/** Runs a test binary, and then ends this process in the way that the binary ended. */
export async function standInFor({ argv, stream, filter, onEnd }: BinaryRun): Promise<void> {
  hideFromChildren();
  const [out, error] = [fstatSync(1), fstatSync(2)];
  const isMerged = out.dev === error.dev && out.ino === error.ino;
  const merging = stream === 'stdout' ? '2>&1' : '>&2';
  const child = spawn('/bin/sh', ['-c', `exec "$@" ${isMerged ? merging : ''}`, 'sh', ...argv], {
    stdio: stream === 'stdout' ? ['inherit', 'pipe', 'inherit'] : ['inherit', 'inherit', 'pipe'],
  });
  for (const signal of FORWARDED) process.on(signal, () => child.kill(signal));

  let unfinished = '';
  const print = (lines: string[]): boolean => process[stream].write(lines.map(filter).join(''), 'latin1');
  child[stream]?.setEncoding('latin1').on('data', (text: string) => {
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) print((unfinished + text.slice(0, end)).split(/(?<=\n)/));
    unfinished = (end > 0 ? '' : unfinished) + text.slice(end);
  });
  const closed = once(child, 'close');
  await once(child, 'exit');
  await Promise.race([closed, setTimeout(DRAIN_MS).then(() => setImmediate())]);
  print([unfinished]);
  onEnd?.();

  await new Promise((resolve) => process[stream].write('', resolve));
  if (child.signalCode) process.removeAllListeners(child.signalCode).kill(process.pid, child.signalCode);
  process.exit(child.exitCode ?? 1);
}
