import { unicodeEscape, withoutControls } from '../domain/text.ts';

/** A result, on stdout. Nothing in it can steer the terminal, whoever wrote it. */
export function print(text: string): void {
  process.stdout.write(`${withoutControls(text)}\n`);
}

/** Progress or a warning, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${withoutControls(text)}\n`);
}

export function printJson(value: unknown, { compact } = { compact: false }): void {
  const json = JSON.stringify(value, null, compact ? 0 : 2);
  // JSON escapes only the C0 controls, and terminals obey the C1 ones too.
  print(json.replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, unicodeEscape));
}

/** Whether the stream is a terminal on which a table can be redrawn. */
export function isScreen(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** Writes to a pipe can be asynchronous, and exiting would cut them short. */
export async function flush(): Promise<void> {
  const streams = [process.stdout, process.stderr];
  await Promise.all(streams.map((stream) => new Promise((done) => stream.write('', done))));
}
