import type { RunView } from '../domain/run-view.ts';
import type { SleepInhibitor } from '../system/sleep-inhibitor.ts';

/** A machine that has long been left alone may sleep in the shortest gap between two steps. */
const GAP_MS = 30_000;
/** A limit that resets, or an outage that may end, within the night is worth staying up for. */
const LONGEST_PAUSE_MS = 12 * 3_600_000;

type WatchedRun = Pick<RunView, 'phase' | 'asks' | 'pauses'>;

/** Keeps the machine awake while the worker has work, and lets it sleep while the run only waits for a person. */
export class KeepAwake {
  private lastWork = -Infinity;
  private hadRun = false;

  constructor(private readonly inhibitor: Pick<SleepInhibitor, 'hold' | 'release'>) {}

  /** `run` is absent unless this machine has a live one. It may still take steps for other machines' runs. */
  update(run: WatchedRun | undefined, isTakingSteps: boolean, now = Date.now()): void {
    if (this.hadRun && !run) this.lastWork = -Infinity;
    else if (isTakingSteps || (run && goesOnByItself(run, now))) this.lastWork = now;
    this.hadRun = run !== undefined;
    if (now - this.lastWork < GAP_MS) this.inhibitor.hold();
    else this.inhibitor.release();
  }
}

function goesOnByItself({ phase, asks, pauses }: WatchedRun, now: number): boolean {
  if (phase === 'paused') return false;
  if (pauses.some(({ until = Infinity }) => until - now < LONGEST_PAUSE_MS)) return true;
  if (asks.some(({ kind, raisedAt }) => kind === 'machine' && now - raisedAt < LONGEST_PAUSE_MS)) return true;
  return pauses.length === 0 && asks.every(({ kind }) => kind === 'action');
}
