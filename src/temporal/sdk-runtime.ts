import { DefaultLogger, type LogEntry, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { messageOf, oneLine } from '../domain/text.ts';

const LOG_FILTER = [
  makeTelemetryFilterString({ core: 'WARN' }),
  // The SDK warns of a memo over 2 KB at each of its changes, while the limit is 2 MB.
  'temporalio_common::payload_limits=ERROR',
  // It warns of each heartbeat that is lost, while the worker says once that it has lost the server.
  'temporalio_sdk_core::worker::heartbeat=ERROR',
  'temporalio_sdk_core::worker::activities::activity_heartbeat_manager=ERROR',
].join(',');

/** Sets up the SDK for a worker. An address for metrics that cannot be had is no reason to do no work, and only gives a warning. */
export async function installRuntime(metrics: string | undefined, foreground: boolean): Promise<string[]> {
  // On a machine with memory to spare, V8 lets a heap grow to several times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  const warnings: string[] = [];
  const bindAddress =
    metrics &&
    (await bindable(metrics).catch((error: unknown) => {
      warnings.push(
        `No metrics are served on ${metrics}: ${messageOf(error)}. Free that address or change \`metrics\`; the next worker serves them.`,
      );
    }));
  Runtime.install({
    logger: new DefaultLogger('WARN', foreground ? warnInOneLine : undefined),
    telemetryOptions: {
      logging: { filter: LOG_FILTER },
      metrics: bindAddress ? { prometheus: { bindAddress } } : undefined,
    },
  });
  return warnings;
}

/** For a person's terminal. A background worker's log has the stack and the task's details too. */
function warnInOneLine({ message, meta }: LogEntry): void {
  console.error(`Warning: ${message}${meta?.error ? `: ${oneLine(messageOf(meta.error), 400)}` : ''}`);
}

/** The SDK takes no host names, and cannot go on once it has failed to bind. */
async function bindable(hostAndPort: string): Promise<string> {
  const colon = hostAndPort.lastIndexOf(':');
  const port = Number(hostAndPort.slice(colon + 1));
  const host = hostAndPort.slice(0, colon).replace(/^\[(.*)\]$/, '$1');
  const { address, family } = await lookup(host, { verbatim: false });
  const trial = createServer().listen(port, address);
  await once(trial, 'listening');
  await once(trial.close(), 'close');
  return family === 6 ? `[${address}]:${port}` : `${address}:${port}`;
}
