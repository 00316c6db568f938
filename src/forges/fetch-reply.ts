// One request and its redirects. fetch would follow them too, but would turn a redirected POST into a GET.
import { Refusal } from '../domain/refusal.ts';

export interface HttpReply {
  method: string;
  askedUrl: string;
  /** After any redirects. */
  url: URL;
  /** Whether it came from the service's own origin, in answer to the token. */
  hadToken: boolean;
  status: number;
  headers: Headers;
  text: string;
}

interface Outgoing {
  method: string;
  url: URL;
  body: unknown;
  /** No other origin gets the headers or the body. */
  origin: string;
  headers: Record<string, string>;
  timeoutMs: number;
  lastBytes: number | undefined;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

export async function fetchReply(request: Outgoing): Promise<HttpReply> {
  const signal = AbortSignal.timeout(request.timeoutMs);
  let { method, url } = request;
  let hadToken = true;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    hadToken &&= url.origin === request.origin;
    if (!hadToken && method !== 'GET') {
      throw new Refusal({
        cause: `${request.origin} sends requests on to ${url.origin}, which does not get its token.`,
        remedy: 'If the service has moved, change its `url` in tidemill.yaml.',
      });
    }
    const body = method === 'GET' || request.body === undefined ? null : JSON.stringify(request.body);
    const sent = {
      'user-agent': 'tidemill',
      ...(body && { 'content-type': 'application/json' }),
      ...(hadToken && request.headers),
    };
    const response = await fetch(url, { method, headers: sent, body, signal, redirect: 'manual' });
    const { status, headers } = response;
    const text = await readBody(response, request.lastBytes);
    const location = REDIRECTS.includes(status) && headers.get('location');
    if (!location) return { method, askedUrl: request.url.href, url, hadToken, status, headers, text };
    url = new URL(location, url);
    if (status === 303) method = 'GET';
  }
  throw new Error('it redirects without end');
}

/** A log can have gigabytes, so its start is dropped as it arrives. */
async function readBody(response: Response, lastBytes: number | undefined): Promise<string> {
  if (lastBytes === undefined || !response.body) return response.text();
  let end = Buffer.alloc(0);
  for await (const chunk of response.body as AsyncIterable<Uint8Array>)
    end = Buffer.concat([end, chunk]).subarray(-lastBytes);
  return end.toString();
}
