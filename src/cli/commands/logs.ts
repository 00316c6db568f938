import { readLogs } from '../../client/logs.ts';
import { print, tell } from '../output.ts';
import { logLines } from '../../client/report/log-lines.ts';

export interface LogsOptions {
  dir: string;
  story: string;
  follow?: boolean;
}

export async function logsCommand({ dir, story, follow = false }: LogsOptions): Promise<void> {
  for await (const entries of readLogs(dir, story, follow)) {
    for (const entry of entries)
      logLines(entry).forEach(entry.kind === 'earlier-run' || entry.kind === 'no-steps' ? tell : print);
    if (!process.stdout.writable) break;
  }
}
