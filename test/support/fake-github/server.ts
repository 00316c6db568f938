import { createHash } from 'node:crypto';
import type { Received, Sent } from '../http-server.ts';
import type { Description, Json } from './description.ts';
import { ISSUE_ROUTES } from './issues.ts';
import { PULL_ROUTES } from './pulls.ts';
import { REPOSITORY_ROUTES } from './repository.ts';
import { REPOSITORY } from './route.ts';
import { Failure, type State } from './state.ts';

const ROUTES = Object.entries({ ...REPOSITORY_ROUTES, ...ISSUE_ROUTES, ...PULL_ROUTES }).map(
  ([key, handle]) => {
    const [method, route] = key.split(' ') as [string, string];
    const pattern = route
      .replace('~', `/repos/${REPOSITORY}`)
      .replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${route.endsWith('{ref}') ? '.+' : '[^/]+'})`);
    return {
      method,
      template: route.replace('~', '/repos/{owner}/{repo}'),
      pattern: new RegExp(`^${pattern}$`),
      handle,
    };
  },
);
const POSTS_WITH_200 = /(\}\/reviews|number\}\/labels)$/;
const LISTS = ['statuses', 'check_runs', 'workflow_runs'];
const LONGEST_BODY = 65_536;

export class FakeServer {
  /** The bot's requests, such as `GET /user 200`. */
  readonly requests: string[] = [];
  /** What broke the description, or is not faked. */
  readonly faults: string[] = [];
  /** Less than GitHub's 100, so that a few items already need a second page. */
  largestPage = 20;
  /** Answers the bot's requests for as long as it is set. */
  failure: Failure | undefined;

  constructor(
    private readonly state: State,
    private readonly description: Description,
    private readonly tokens: Record<string, string>,
  ) {}

  answer(request: Received): Sent {
    const { method, url, headers } = request;
    const login = Object.keys(this.tokens).find(
      (user) => headers.authorization === `Bearer ${this.tokens[user]}`,
    );
    let reply: Sent;
    try {
      reply = this.route(request, login);
    } catch (error) {
      this.faults.push(`${method} ${url.pathname}: ${error}`);
      reply = { status: 500 };
    }
    if (login === 'bot') this.requests.push(`${method} ${url.pathname} ${reply.status ?? 200}`);
    return reply;
  }

  private route(request: Received, login: string | undefined): Sent {
    const { method, url, headers, body } = request;
    if (url.pathname.startsWith('/logs/'))
      return { body: this.state.logs.get(Number(url.pathname.slice(6))) };
    if (url.pathname === '/graphql') return this.graphql(body as Json);
    const route = ROUTES.find((known) => known.method === method && known.pattern.test(url.pathname));
    if (!route) throw new Error('the fake has no such route');
    const { template, pattern, handle } = route;
    this.description.checkRequest(method, template, url.searchParams, body);
    try {
      if (!login) throw new Failure(401, 'Bad credentials');
      if (login === 'bot' && this.failure) throw this.failure;
      if ((body as Json)?.body?.length > LONGEST_BODY) throw new Failure(422, 'Body is too long');
      const groups = Object.entries(pattern.exec(url.pathname)!.groups ?? {});
      const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
      const result = handle({ state: this.state, login, params, query: url.searchParams, body });
      const status = method === 'POST' && !POSTS_WITH_200.test(template) ? 201 : 200;
      const { page, link } = this.page(result, url);
      const whole = this.description.reply(method, template, status, page);
      const etag = `W/"${createHash('sha256').update(JSON.stringify(whole)).digest('hex')}"`;
      if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
      return { status, headers: { etag, ...(link && { link }) }, body: whole };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { status, message } = error;
      return {
        status,
        headers: error.headers,
        body: this.description.reply(method, template, status, { message }),
      };
    }
  }

  private page(result: Json, url: URL): { page: Json; link?: string } {
    const key = LISTS.find((name) => name in result);
    const items = key ? result[key] : result;
    if (!Array.isArray(items)) return { page: result };
    const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), this.largestPage);
    const number = Number(url.searchParams.get('page') ?? 1);
    const slice = items.slice((number - 1) * size, number * size);
    const next = new URL(url);
    next.searchParams.set('page', String(number + 1));
    const link = items.length > number * size ? `<${next}>; rel="next"` : undefined;
    return { page: key ? { ...result, [key]: slice } : slice, link };
  }

  /** Knows only the query for an issue's last edit, which the description does not cover. */
  private graphql({ variables }: Json): Sent {
    if (!this.state.hasGraphql) return { status: 404 };
    const { created_at, editedAt } = this.state.issue(variables.number);
    return {
      body: { data: { repository: { issue: { createdAt: created_at, lastEditedAt: editedAt ?? null } } } },
    };
  }
}
