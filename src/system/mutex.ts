const lastInQueue = new Map<string, Promise<unknown>>();

/** Runs work with the same key one at a time in this process: first come, first served. */
export async function withMutex<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const ahead = lastInQueue.get(key) ?? Promise.resolve();
  const mine = (signal ? unlessAborted(ahead, signal) : ahead).then(work);
  // Someone who gives up waiting must not let those behind overtake the one ahead.
  const over = Promise.allSettled([ahead, mine]).then(() => {
    if (lastInQueue.get(key) === over) lastInQueue.delete(key);
  });
  lastInQueue.set(key, over);
  return mine;
}

/** Stops the waiting, and not the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
