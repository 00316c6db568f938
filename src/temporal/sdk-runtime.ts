import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../domain/text.ts';

/** The SDK warns of a memo over 2 KB at each of its changes, while the limit is 2 MB. */
const LOG_FILTER = `${makeTelemetryFilterString({ core: 'WARN' })},temporalio_common::payload_limits=ERROR`;

/** Sets up the SDK for a worker. An address for metrics that cannot be had is no reason to do no work, and only gives a warning. */
export async function installRuntime(metrics: string | undefined): Promise<string[]> {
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
    logger: new DefaultLogger('WARN'),
    telemetryOptions: {
      logging: { filter: LOG_FILTER },
      metrics: bindAddress ? { prometheus: { bindAddress } } : undefined,
    },
  });
  return warnings;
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
