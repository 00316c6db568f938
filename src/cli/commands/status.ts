import { noRunJson, statusJson } from '../../client/report/status-json.ts';
import { getStatus, type StatusReading, watchStatus } from '../../client/status.ts';
import { paragraphs } from '../../domain/text.ts';
import { print, printJson } from '../output.ts';
import { presentAsk } from '../views/asks.ts';
import { outstandingLines } from '../views/outstanding.ts';
import { statusText } from '../views/status.ts';

export interface StatusOptions {
  dir: string;
  json?: boolean;
  watch?: boolean;
}

export async function statusCommand({ dir, json, watch = false }: StatusOptions): Promise<void> {
  const reading = watch ? await watchUntilEnd(dir, json) : await getStatus(dir);
  if (!reading) return;
  if (reading.kind === 'no-run') {
    if (json) printJson(noRunJson(reading.services, reading));
    else
      print(
        paragraphs(
          [`No run yet on ${reading.project.branch}. \`tidemill run\` starts one.`],
          ...outstandingLines(reading),
        ),
      );
  } else if (json) printJson(statusJson(reading.status), { compact: watch });
  else {
    const { status } = reading;
    const asks = await Promise.all(status.view.asks.map((ask) => presentAsk(status, ask)));
    print(statusText(status, asks, Date.now()));
  }
}

/** Gives nothing if nobody reads the output any more. */
async function watchUntilEnd(dir: string, json: boolean | undefined): Promise<StatusReading | undefined> {
  // Only `--watch` needs the live table, and plain `status` must start quickly.
  const display = json ? undefined : (await import('../watch/display.ts')).openDisplay(process.stdout);
  display?.offer(() => '[Ctrl-C] stop watching; the run goes on');
  let printed = '';
  try {
    for await (const reading of watchStatus(dir)) {
      if (reading.kind !== 'live') return reading;
      if (!process.stdout.writable) break;
      await display?.show(reading.status);
      if (!json) continue;
      const current = statusJson(reading.status);
      const text = JSON.stringify(current);
      if (text !== printed) printJson(current, { compact: true });
      printed = text;
    }
    return undefined;
  } finally {
    display?.close();
  }
}
