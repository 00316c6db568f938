const TICK_MS = 250;
// A longer gap between two ticks means that the machine slept, or that this process was stopped.
const LONGEST_GAP_MS = 1000;

/** Measures the time for which this process could run, and calls back once that reaches a limit. */
export class AwakeClock {
  private elapsed = 0;
  private lastReading = performance.now();
  private timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, onLimit: () => void) {
    const tick = (): void => {
      const left = limitMs - this.read();
      this.timer = setTimeout(left > 0 ? tick : onLimit, Math.max(0, Math.min(left, TICK_MS)));
    };
    tick();
  }

  /** Gives the time that has passed. */
  stop(): number {
    clearTimeout(this.timer);
    return this.read();
  }

  private read(): number {
    const now = performance.now();
    this.elapsed += Math.min(now - this.lastReading, LONGEST_GAP_MS);
    this.lastReading = now;
    return Math.round(this.elapsed);
  }
}
