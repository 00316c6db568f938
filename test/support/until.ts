import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a condition, and gives its value. The limit is only a backstop against a hang. */
export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
