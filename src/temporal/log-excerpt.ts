import { Refusal } from '../domain/refusal.ts';
import { clip, withoutControls } from '../domain/text.ts';
import { readEnd } from '../jobs/read-log.ts';

const SHOWN_LINES = 15;
// Those of Go and of Node. They would push the reason out of sight.
const STACK_FRAME = /^.*\n\t.*\.go:\d+.*$|^ +at .*$/gm;

export async function refusalWithLog(cause: string, log: string): Promise<Refusal> {
  const lines = withoutControls(await readEnd(log, 65_536))
    .replace(STACK_FRAME, '')
    .split('\n')
    .filter(Boolean);
  const shown = lines.slice(-SHOWN_LINES).map((line) => `    ${clip(line, 400)}`);
  return new Refusal({
    cause: [cause, ...shown].join('\n'),
    remedy: `Put that right and try again. The whole log is ${log}`,
  });
}
