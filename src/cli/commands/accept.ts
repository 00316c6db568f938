import { type AcceptEvent, acceptStories } from '../../client/accept.ts';
import { acceptEventText, acceptResultText } from '../../client/report/accept.ts';
import { print, tell } from '../output.ts';

export interface AcceptOptions {
  dir: string;
  stories?: string[];
  push?: boolean;
  pr?: boolean;
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const EXIT_CODES = { done: 0, nothing: 0, failed: 1, stopped: 3 };

export async function acceptCommand({ dir, stories = [], push, pr }: AcceptOptions): Promise<number> {
  const to = pr ? 'pull-request' : push ? 'remote' : 'checkout';
  const result = await acceptStories(dir, { stories, to }, { on: printEvent, interruptible });
  const exitCode = EXIT_CODES[result.kind];
  if (result.kind !== 'done') (exitCode === 0 ? print : tell)(acceptResultText(result));
  return exitCode;
}

function printEvent(event: AcceptEvent): void {
  (event.kind === 'notice' || event.kind === 'checking' ? tell : print)(acceptEventText(event));
}

async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const stop = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.once(signal, stop);
  try {
    return await work(interrupt.signal);
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, stop);
  }
}
