/** One row of the benchmark's table. */
export interface Figure {
  work: string;
  measured: string;
  reference: string;
  ratio?: number;
  /** The highest ratio that will do. */
  target?: number;
  /** A serial loop of slow calls only sleeps, so it goes on while the next work is measured. */
  serial?: Promise<string>;
}

export const inSeconds = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const inMilliseconds = (milliseconds: number) => `${milliseconds.toFixed(0)} ms`;
export const inMegabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;
export const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];
