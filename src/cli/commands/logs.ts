import { readLogs } from '../../client/logs.ts';
import { print, tell } from '../output.ts';
import { earlierRunText, logLines, noStepsText } from '../../client/report/log-lines.ts';

export interface LogsOptions {
  dir: string;
  story: string;
  follow?: boolean;
}

export async function logsCommand({ dir, story, follow = false }: LogsOptions): Promise<void> {
  for await (const entries of readLogs(dir, story, follow)) {
    for (const entry of entries) {
      if (entry.kind === 'earlier-run') tell(earlierRunText(entry.startedAt, story));
      else if (entry.kind === 'no-steps') tell(noStepsText(story, entry.state));
      else logLines(entry).forEach(print);
    }
    if (!process.stdout.writable) break;
  }
}
