/** One row of the benchmark's table. */
export interface Figure {
  work: string;
  measured: string;
  reference?: string;
  ratio?: number;
  /** For a figure whose limit is on the amount itself, and not on a ratio. */
  amount?: number;
  /** The highest ratio, or amount, that will do. */
  target?: number;
  /** A serial loop of slow calls only sleeps, so it goes on while the next work is measured. */
  serial?: Promise<string>;
}

export const isMissed = ({ ratio = 0, amount = ratio, target = Infinity }: Figure) => amount > target;

export const inSeconds = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const inMilliseconds = (milliseconds: number) => `${milliseconds.toFixed(0)} ms`;
export const inMegabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;
export const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];
export const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);

/** The cells of a row that holds one amount against another. */
export function compared(measured: number, reference: number, show: (amount: number) => string) {
  return { measured: show(measured), reference: show(reference), ratio: measured / reference };
}
