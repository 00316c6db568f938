import { setTimeout as sleep } from 'node:timers/promises';

type Probe<T> = () => T | Promise<T>;

/** Waits for a condition, and gives its value. The limit is only a backstop against a hang. */
export async function until<T>(...args: [Probe<T>] | [what: string, Probe<T>]): Promise<NonNullable<T>> {
  const probe = args.at(-1) as Probe<T>;
  for (const deadline = Date.now() + 120_000; Date.now() < deadline;) {
    const began = Date.now();
    const value = await probe();
    if (value) return value;
    // A costly probe, such as a whole command, must not starve what it waits for.
    await sleep(Math.min(30 + 2 * (Date.now() - began), 1500));
  }
  throw new Error(`Gave up waiting for ${args[0]}`);
}
