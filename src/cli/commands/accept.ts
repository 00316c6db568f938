import { type AcceptEvent, acceptStories } from '../../client/accept.ts';
import { print, tell } from '../output.ts';

export interface AcceptOptions {
  dir: string;
  stories?: string[];
  push?: boolean;
  pr?: boolean;
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function acceptCommand({ dir, stories = [], push, pr }: AcceptOptions): Promise<number> {
  const to = pr ? 'pull-request' : push ? 'remote' : 'checkout';
  const result = await acceptStories(dir, { stories, to }, { on: printEvent, interruptible });
  switch (result.kind) {
    case 'done':
      return 0;
    case 'nothing':
      print('Nothing to accept: your branch has all that has landed.');
      return 0;
    case 'failed':
      tell(
        `${result.failure}\nNothing was changed. \`tidemill run\` redoes the stories that no longer pass on your branch.`,
      );
      return 1;
    case 'stopped':
      tell('Stopped. Nothing was changed.');
      return 3;
  }
}

function printEvent(event: AcceptEvent): void {
  switch (event.kind) {
    case 'notice':
      return tell(event.text);
    case 'checking':
      return tell(`Checking ${event.stories} on ${event.branch}.`);
    case 'accepted':
      return print(`Accepted ${event.stories} into ${event.branch}${event.root ? ` in ${event.root}` : ''}.`);
    case 'pushed':
      return print(`Pushed ${event.stories} to ${event.remote} as ${event.branch}.`);
    case 'pull-request':
      return print(event.url);
  }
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
