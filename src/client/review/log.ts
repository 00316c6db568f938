import { clip } from '../../domain/text.ts';
import type { LogEntry } from '../logs.ts';
import { logLines } from '../report/log-lines.ts';
import { lastLines, MOST_LOG_LINES } from './last-lines.ts';

const LINE_LENGTH = 2000;

/** The last lines of these entries, as `tidemill logs` prints them. */
export function linesOfLog(entries: LogEntry[]): string[] {
  const lines = entries
    .filter(({ kind }) => kind !== 'no-steps')
    .flatMap(logLines)
    .flatMap((text) => text.split('\n'));
  return lastLines(lines, MOST_LOG_LINES).map((line) => clip(line, LINE_LENGTH));
}
