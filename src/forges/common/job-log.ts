import { withoutControls } from '../../domain/text.ts';
import type { HttpClient } from '../http.ts';
import { unlessRefused } from './repository-api.ts';

export const CI_LOG_BYTES = 20_000;

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

/** The end of an Actions job's log. It may have expired, or need a permission that nothing else does. */
export async function readJobLog(http: HttpClient, path: string): Promise<string | undefined> {
  const reply = await unlessRefused(http.send({ method: 'GET', path, lastBytes: CI_LOG_BYTES }));
  // A page is a request to sign in.
  if (!reply || reply.headers.get('content-type')?.startsWith('text/html')) return undefined;
  return withoutControls(http.withoutToken(reply.text)).replace(TIMESTAMP, '') || undefined;
}
