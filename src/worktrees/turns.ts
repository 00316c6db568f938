import { once } from 'node:events';

const lastInLine = new Map<string, Promise<unknown>>();

/** Runs work with the same key one at a time in this process: first come, first served. */
export async function inTurn<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const ahead = lastInLine.get(key) ?? Promise.resolve();
  const mine = (signal ? unlessAborted(ahead, signal) : ahead).then(work);
  // Someone who gives up waiting must not let those behind overtake the one ahead.
  const over = Promise.allSettled([ahead, mine]).then(() => {
    if (lastInLine.get(key) === over) lastInLine.delete(key);
  });
  lastInLine.set(key, over);
  return mine;
}

async function unlessAborted(waiting: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const listening = new AbortController();
  try {
    await Promise.race([waiting, once(signal, 'abort', { signal: listening.signal })]);
  } finally {
    listening.abort();
  }
  signal.throwIfAborted();
}
