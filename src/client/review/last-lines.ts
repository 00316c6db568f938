/** An agent may print megabytes. */
export const MOST_LOG_LINES = 5000;

export function lastLines(lines: string[], most: number): string[] {
  if (lines.length <= most) return lines;
  return ['… Earlier lines are left out. `tidemill logs` prints them all.', ...lines.slice(1 - most)];
}
