#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Refusal } from '../domain/refusal.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import { flush, tell } from './output.ts';
import { createProgram } from './program.ts';

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has seen enough, such as `head`, or a terminal that was closed. The command's work still counts.
  stream.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code !== 'EPIPE' && code !== 'EIO') process.exit(1);
  });
}
// They are about our libraries, as when gRPC opens TLS to an IP address, and a user can do nothing about them.
process.noDeprecation ||= true;
process.on('uncaughtException', (error) => process.exit(explain(error)));

await main().catch((error: unknown) => (process.exitCode = explain(error)));
await flush();
// Connections and long polls would keep the process alive.
process.exit();

async function main(): Promise<void> {
  if (process.platform === 'win32') {
    throw new Refusal({
      cause: 'Tidemill does not run on native Windows.',
      remedy: 'Use it inside WSL: `wsl --install` sets that up.',
    });
  }
  await createProgram().parseAsync();
}

function explain(error: unknown): number {
  // Commander has printed its message already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // By name, since `tidemill worker` loads a program that has a copy of the class.
  if (error instanceof Error && ['Refusal', 'ServiceUnavailable'].includes(error.name)) {
    tell(error.message);
    return 2;
  }
  tell(`tidemill: ${oneLine(messageOf(error), 600)}`);
  tell('  If it happens again, `tidemill doctor --bundle` writes a diagnosis for a bug report.');
  return 1;
}
