// A rate limit pauses a service for every process of this home, since a client that goes on asking can be banned.
import path from 'node:path';
import { digest, readJson, writeJson } from '../system/files.ts';
import type { HttpReply } from './fetch-reply.ts';
import { ServiceUnavailable } from './types.ts';

const USUAL_PAUSE_MS = 60_000;
// A clock that is off must cause neither a busy loop nor a pause of days.
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 3_660_000;

/** In epoch milliseconds, if the reply reports a limit. */
export function endOfRateLimit({ status, headers, text }: HttpReply): number | undefined {
  const isLimited =
    status === 429 ||
    (status === 403 &&
      (headers.has('retry-after') ||
        headers.get('x-ratelimit-remaining') === '0' ||
        /rate limit/i.test(text)));
  return isLimited ? retryTime(headers) : undefined;
}

/** When the headers of a limited request say to try again. */
export function retryTime(headers: Headers): number {
  const after = headers.get('retry-after') ?? '';
  const asked = /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
  const reset =
    headers.get('x-ratelimit-remaining') === '0' && Number(headers.get('x-ratelimit-reset')) * 1000;
  return asked || reset || Date.now() + USUAL_PAUSE_MS;
}

export async function obeyPause(home: string, origin: string, name: string): Promise<void> {
  const until = await pausedUntil(home, origin);
  if (until > Date.now()) throw paused(name, until);
}

/** Gives the error to throw. */
export async function startPause(
  home: string,
  origin: string,
  name: string,
  asked: number,
): Promise<ServiceUnavailable> {
  const bounded = Math.min(asked || Date.now() + USUAL_PAUSE_MS, Date.now() + LONGEST_PAUSE_MS);
  const until = Math.max(bounded, Date.now() + SHORTEST_PAUSE_MS, await pausedUntil(home, origin));
  await writeJson(pauseFile(home, origin), { origin, until });
  return paused(name, until);
}

async function pausedUntil(home: string, origin: string): Promise<number> {
  return (await readJson<{ until: number }>(pauseFile(home, origin)))?.until ?? 0;
}

function pauseFile(home: string, origin: string): string {
  return path.join(home, 'rate-limits', `${digest(origin)}.json`);
}

function paused(name: string, until: number): ServiceUnavailable {
  return new ServiceUnavailable(`${name}'s rate limit lasts until ${new Date(until).toISOString()}.`, until);
}
