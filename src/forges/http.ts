// Requests to a forge or a tracker. Nothing here waits for a limit or tries again: the workflows do.
import { setTimeout as sleep } from 'node:timers/promises';
import QuickLRU from 'quick-lru';
import { z } from 'zod';
import { Refusal } from '../domain/refusal.ts';
import { messageOf, oneLine, parseJson } from '../domain/text.ts';
import { withMutex } from '../system/mutex.ts';
import { fetchReply, type HttpReply } from './fetch-reply.ts';
import { endOfRateLimit, obeyPause, startPause } from './rate-limits.ts';
import { ServiceUnavailable } from './types.ts';

export interface HttpService {
  /** As messages name it, such as `GitHub`. */
  name: string;
  /** The API's root. Only its origin gets the token. */
  url: string;
  /** Tidemill's home. */
  home: string;
  token: () => Promise<string>;
  /** Those of every request to the API, which carry the token. */
  headers: (token: string) => Record<string, string>;
  /** For a token that is not accepted, and for one that may not do or see something. */
  remedies: { token: string; permission: string };
  /** When a limit ends, in epoch milliseconds, if the reply reports one in a way of the service's own. */
  limitedUntil?: (reply: HttpReply) => number | undefined;
  timeoutMs?: number;
}

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  /** From the API's root, or a whole URL. */
  path: string;
  body?: unknown;
  /** For a POST that changes nothing, such as a GraphQL query. */
  isQuery?: boolean;
  /** Statuses of failure that the caller reads for itself. */
  expected?: number[];
  /** Keeps only so many bytes, from the end of the reply. */
  lastBytes?: number;
}

const TIMEOUT_MS = 60_000;
const LARGEST_CACHED_REPLY = 2 ** 20;
/** Whatever was asked for, a full page has a multiple of so many items. */
const PAGE_SIZE_STEP = 10;
const GITHUB_HOST = /(^|\.)(github|ghe)\.com$/;
const GITHUB_WRITE_GAP_MS = 1000;
const Failure = z.object({ message: z.string().optional(), errors: z.unknown().optional() });

const lastWrites = new Map<string, number>();

export class HttpClient {
  private readonly cache = new QuickLRU<string, HttpReply>({ maxSize: 500 });
  private readonly root: URL;
  private token = '';

  constructor(private readonly service: HttpService) {
    this.root = new URL(service.url);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.parse(await this.send({ method: 'GET', path }), schema);
  }

  /** Gives nothing for a 404. */
  async find<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const reply = await this.send({ method: 'GET', path, expected: [404] });
    return reply.status === 404 ? undefined : this.parse(reply, schema);
  }

  /** The items of every page, by the `Link` header. `page` gives those of one. */
  async list<T>(path: string, page: z.ZodType<T[]>): Promise<T[]> {
    return this.followPages(await this.send({ method: 'GET', path }), page);
  }

  /** Gives nothing for a 404 on the first page. */
  async findList<T>(path: string, page: z.ZodType<T[]>): Promise<T[] | undefined> {
    const first = await this.send({ method: 'GET', path, expected: [404] });
    return first.status === 404 ? undefined : this.followPages(first, page);
  }

  /** Gives a reply that is a success or is expected, and throws for any other. */
  send(request: HttpRequest): Promise<HttpReply> {
    const { name, home, limitedUntil } = this.service;
    const { origin } = this.root;
    return withMutex(`http ${origin}`, async () => {
      await obeyPause(home, origin, name);
      const reply = await this.exchange(request);
      const until = reply.hadToken ? (limitedUntil?.(reply) ?? endOfRateLimit(reply)) : undefined;
      if (until !== undefined) throw await startPause(home, origin, name, until);
      if (reply.status < 300 || request.expected?.includes(reply.status)) return reply;
      throw this.failure(reply);
    });
  }

  parse<T>(reply: HttpReply, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(parseJson(reply.text));
    if (parsed.success) return parsed.data;
    const [{ path, message } = { path: [], message: '' }] = parsed.error.issues;
    const fault = oneLine(this.withoutToken(`${path.join('.') || 'the reply'}: ${message}`));
    throw new Refusal({
      cause: `${this.service.name}'s reply to ${describeRequest(reply)} cannot be read (${fault}).`,
      remedy: `Check that ${this.root.origin}${this.root.pathname} is the address of its API.`,
    });
  }

  /** What the service says went wrong, on one line. */
  reason({ text }: HttpReply): string {
    const { message = '', errors } = Failure.safeParse(parseJson(text)).data ?? {};
    return oneLine(this.withoutToken(`${message} ${errors ? JSON.stringify(errors) : ''}`), 400);
  }

  /** The error for a reply that was no success. */
  failure(reply: HttpReply): Error {
    const { name, remedies } = this.service;
    const reason = this.reason(reply);
    const cause = `${name} answered ${describeRequest(reply)} with ${reply.status}${reason ? `: ${reason}` : '.'}`;
    if (reply.status >= 500 || reply.status === 408) return new ServiceUnavailable(cause);
    if (!reply.hadToken) {
      const remedy = `Only ${this.root.origin} gets the token. If the service has moved, change its \`url\` in tidemill.yaml.`;
      return new Refusal({ cause, remedy });
    }
    if (reply.status === 401) return new Refusal({ cause, remedy: remedies.token });
    // What a token may not see is reported as missing.
    return new Refusal(
      [403, 404].includes(reply.status) ? { cause, remedy: remedies.permission } : { cause },
    );
  }

  withoutToken(text: string): string {
    return this.token ? text.replaceAll(this.token, '[token]') : text;
  }

  private async followPages<T>(first: HttpReply, page: z.ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    const seen = new Set<string>();
    for (let reply = first; ;) {
      const found = this.parse(reply, page);
      const link = /<([^>]+)>\s*;\s*rel="?next\b/.exec(reply.headers.get('link') ?? '')?.[1];
      // An ETag covers the items but not the link, so a last page that is full would hide a new one after it.
      if (!link && found.length > 0 && found.length % PAGE_SIZE_STEP === 0) this.cache.delete(reply.askedUrl);
      items.push(...found);
      seen.add(reply.askedUrl);
      if (!link) return items;
      const next = new URL(link, reply.url).href;
      if (seen.has(next)) throw new ServiceUnavailable(`${this.service.name}'s pages lead in a circle.`);
      reply = await this.send({ method: 'GET', path: next });
    }
  }

  private async exchange({ method, path, body, isQuery, lastBytes }: HttpRequest): Promise<HttpReply> {
    const { name, timeoutMs = TIMEOUT_MS } = this.service;
    const { origin, hostname, href } = this.root;
    const url = new URL(/^https?:/.test(path) ? path : path ? `${href.replace(/\/$/, '')}/${path}` : href);
    const headers = await this.headers();
    const isCacheable = method === 'GET' && lastBytes === undefined;
    const cached = isCacheable ? this.cache.get(url.href) : undefined;
    const etag = cached?.headers.get('etag');
    if (etag) headers['if-none-match'] = etag;
    const isSpaced = method !== 'GET' && !isQuery && GITHUB_HOST.test(hostname);
    if (isSpaced)
      await sleep(
        Math.max(0, (lastWrites.get(origin) ?? -Infinity) + GITHUB_WRITE_GAP_MS - performance.now()),
      );
    try {
      const reply = await fetchReply({ method, url, body, origin, headers, timeoutMs, lastBytes });
      if (reply.status === 304 && cached) return cached;
      const isWorthKeeping = reply.headers.has('etag') && reply.text.length <= LARGEST_CACHED_REPLY;
      if (isCacheable && reply.status === 200 && isWorthKeeping) this.cache.set(url.href, reply);
      return reply;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const reason = messageOf((error instanceof Error && error.cause) || error);
      throw new ServiceUnavailable(
        `${name} at ${origin} did not answer: ${oneLine(this.withoutToken(reason))}`,
      );
    } finally {
      if (isSpaced) lastWrites.set(origin, performance.now());
    }
  }

  private async headers(): Promise<Record<string, string>> {
    const { name, remedies } = this.service;
    this.token = (await this.service.token()).trim();
    // fetch would quote such a token in its error.
    if (!/^[ -~]+$/.test(this.token))
      throw new Refusal({
        cause: `The token for ${name} has characters that no token has.`,
        remedy: remedies.token,
      });
    return { accept: 'application/json', ...this.service.headers(this.token) };
  }
}

/** Without the query, which is signed in a link to a log. */
function describeRequest({ method, url }: HttpReply): string {
  return `${method} ${url.origin}${url.pathname}`;
}
