import { setTimeout as sleep } from 'node:timers/promises';

type Probe<T> = () => T | Promise<T>;

/** A backstop against a hang. It is just under Jest's own, so that the failure says what was awaited. */
const PATIENCE_MS = 330_000;

/** Waits for a condition, and gives its value. */
export async function until<T>(...args: [Probe<T>] | [what: string, Probe<T>]): Promise<NonNullable<T>> {
  const probe = args.at(-1) as Probe<T>;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const began = Date.now();
    const value = await probe();
    if (value) return value;
    // A costly probe, such as a whole command, must not starve what it waits for.
    await sleep(Math.min(30 + 2 * (Date.now() - began), 1500));
  }
  throw new Error(`Gave up waiting for ${args[0]}`);
}
