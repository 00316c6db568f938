import { z } from 'zod';
import type { ForgeLocation } from '../../domain/settings.ts';
import { parseJson } from '../../domain/text.ts';
import type { HttpReply } from '../fetch-reply.ts';
import { HttpClient } from '../http.ts';
import { retryTime } from '../rate-limits.ts';
import { encodeSegments, type RepositoryApi } from '../common/repository-api.ts';
import { forgeToken, forgeTokenSource } from '../tokens.ts';

const GraphqlErrors = z.object({ errors: z.array(z.object({ type: z.string().optional() })) });

export function githubApi(location: ForgeLocation, home: string): RepositoryApi {
  const source = forgeTokenSource(location);
  const http = new HttpClient({
    name: 'GitHub',
    url: location.url,
    home,
    token: () => forgeToken(location),
    headers: (token) => ({
      authorization: `Bearer ${token}`,
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
    }),
    remedies: {
      token: `The token comes from ${source}. Replace it with one that is valid.`,
      permission: `Check that ${location.repository} exists and that the token's account can write to it. The token from ${source} needs the scope \`repo\`, or else write access to Contents, Issues and Pull requests, and read access to Actions, Checks and Commit statuses.`,
    },
    limitedUntil: graphqlLimit,
  });
  return { http, location, repo: `repos/${encodeSegments(location.repository)}` };
}

export async function queryGithub<T>(
  { http, location }: RepositoryApi,
  query: string,
  variables: Record<string, unknown>,
  data: z.ZodType<T>,
): Promise<T> {
  // An Enterprise Server has /api/graphql beside /api/v3.
  const path = `${location.url.replace(/(\/v3)?\/*$/, '')}/graphql`;
  const reply = await http.send({ method: 'POST', path, body: { query, variables }, isQuery: true });
  return http.parse(reply, z.object({ data })).data;
}

/** GraphQL reports a limit with the status 200. */
function graphqlLimit({ url, text, headers }: HttpReply): number | undefined {
  if (!url.pathname.endsWith('/graphql')) return undefined;
  const errors = GraphqlErrors.safeParse(parseJson(text)).data?.errors;
  return errors?.some(({ type }) => type?.startsWith('RATE_LIMIT')) ? retryTime(headers) : undefined;
}
