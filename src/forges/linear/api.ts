import { z } from 'zod';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine, parseJson } from '../../domain/text.ts';
import type { HttpReply } from '../fetch-reply.ts';
import { HttpClient } from '../http.ts';
import { retryTime } from '../rate-limits.ts';
import { LINEAR_TOKEN_VARIABLE } from '../tokens.ts';
import { ServiceUnavailable } from '../types.ts';

type Variables = Record<string, unknown>;

export interface LinearPage<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null | undefined };
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

const ENDPOINT = 'https://api.linear.app/graphql';
const REMEDIES = {
  token: `Set ${LINEAR_TOKEN_VARIABLE} to a personal API key, from Settings > Security & access.`,
  permission: `The key in ${LINEAR_TOKEN_VARIABLE} needs to read and write in this team.`,
};
const Errors = z.object({
  errors: z
    .array(
      z.object({ message: z.string(), extensions: z.object({ code: z.string().optional() }).optional() }),
    )
    .min(1),
});

export class LinearApi {
  private readonly http: HttpClient;

  constructor(home: string, url = ENDPOINT) {
    this.http = new HttpClient({
      name: 'Linear',
      url,
      home,
      token,
      headers: (key) => ({ authorization: key.startsWith('lin_oauth_') ? `Bearer ${key}` : key }),
      remedies: REMEDIES,
      limitedUntil,
    });
  }

  async send<Data>(query: string, variables: Variables, data: z.ZodType<Data>): Promise<Data> {
    const isQuery = query.startsWith('query');
    const reply = await this.http.send({
      method: 'POST',
      path: '',
      body: { query, variables },
      isQuery,
      expected: [400],
    });
    const [error] = errorsIn(reply);
    if (!error) return this.http.parse(reply, z.object({ data })).data;
    const cause = `Linear answered: ${oneLine(this.http.withoutToken(error.message), 400)}`;
    const code = error.extensions?.code ?? '';
    if (/INTERNAL|TIMEOUT|LOCK/.test(code)) throw new ServiceUnavailable(cause);
    if (code.includes('AUTHENTICATION')) throw new Refusal({ cause, remedy: REMEDIES.token });
    throw new Refusal(code === 'FORBIDDEN' ? { cause, remedy: REMEDIES.permission } : { cause });
  }

  /** The nodes of every page. The query takes `$after`, and `page` finds the connection in its data. */
  async list<Node>(query: string, variables: Variables, page: z.ZodType<LinearPage<Node>>): Promise<Node[]> {
    const all: Node[] = [];
    for (let after: string | undefined; ;) {
      const { nodes, pageInfo } = await this.send(query, { ...variables, after }, page);
      all.push(...nodes);
      if (!pageInfo.hasNextPage || !pageInfo.endCursor || pageInfo.endCursor === after) return all;
      after = pageInfo.endCursor;
    }
  }
}

export function linearPage<Node>(node: z.ZodType<Node>): z.ZodType<LinearPage<Node>> {
  return z.object({
    nodes: z.array(node),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }),
  });
}

export function linearNodes<Node>(node: z.ZodType<Node>): z.ZodType<Node[]> {
  return z.object({ nodes: z.array(node) }).transform(({ nodes }) => nodes);
}

/** For a query that reads one list of one issue, under the alias `page`. */
export function pageOfIssue<Node>(node: z.ZodType<Node>): z.ZodType<LinearPage<Node>> {
  return z.object({ issue: z.object({ page: linearPage(node) }) }).transform(({ issue }) => issue.page);
}

function token(): Promise<string> {
  const key = process.env[LINEAR_TOKEN_VARIABLE]?.trim();
  if (key) return Promise.resolve(key);
  return Promise.reject(new Refusal({ cause: 'There is no key for Linear.', remedy: REMEDIES.token }));
}

function errorsIn({ text }: HttpReply): z.infer<typeof Errors>['errors'] {
  return Errors.safeParse(parseJson(text)).data?.errors ?? [];
}

/** Linear reports a limit with the status 400, and its end in milliseconds. */
function limitedUntil(reply: HttpReply): number | undefined {
  if (!errorsIn(reply).some(({ extensions }) => extensions?.code === 'RATELIMITED')) return undefined;
  const { headers } = reply;
  const spent = headers.get('x-ratelimit-complexity-remaining') === '0' ? 'complexity' : 'requests';
  const reset = Number(headers.get(`x-ratelimit-${spent}-reset`));
  return reset > Date.now() && !headers.has('retry-after') ? reset : retryTime(headers);
}
