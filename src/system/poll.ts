import { setTimeout as sleep } from 'node:timers/promises';

interface Polling {
  everyMs: number;
  signal?: AbortSignal;
  /** False if the waiting must not keep the process alive. */
  ref?: boolean;
}

type Look<T> = () => T | false | undefined | Promise<T | false | undefined>;

/** Looks until there is something, and gives it. After `withinMs` it gives nothing. */
export function pollUntil<T>(look: Look<T>, polling: Polling & { withinMs?: never }): Promise<T>;
export function pollUntil<T>(look: Look<T>, polling: Polling & { withinMs: number }): Promise<T | undefined>;
export async function pollUntil<T>(
  look: Look<T>,
  { everyMs, withinMs = Infinity, ...timer }: Polling & { withinMs?: number },
): Promise<T | undefined> {
  for (const deadline = performance.now() + withinMs; ; await sleep(everyMs, undefined, timer)) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadline) return undefined;
  }
}
