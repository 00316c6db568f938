import { z } from 'zod';
import { Refusal } from '../../domain/refusal.ts';
import type { ForgeLocation } from '../../domain/settings.ts';
import { HttpClient } from '../http.ts';
import { encodeSegments, type RepositoryApi } from '../common/repository-api.ts';
import { forgeToken, forgeTokenSource } from '../tokens.ts';

const Ref = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) });

export function giteaApi(location: ForgeLocation, home: string): RepositoryApi {
  const source = forgeTokenSource(location);
  const http = new HttpClient({
    name: 'Gitea',
    url: `${location.url.replace(/\/+$/, '')}/api/v1`,
    home,
    token: () => forgeToken(location),
    headers: (token) => ({ authorization: `token ${token}` }),
    remedies: {
      token: `Set ${source} to an access token that is valid, from Settings > Applications.`,
      permission: `Check that ${location.repository} exists and that the token's account can write to it. The token in ${source} needs the scopes write:repository, write:issue, read:user and read:organization.`,
    },
  });
  return { http, location, repo: `repos/${encodeSegments(location.repository)}` };
}

/**
 * Asks for pages by number until one has nothing new. Several lists have no `Link` header, the others build it from
 * an address that may not be ours, and a server may make its pages shorter than asked.
 */
export async function* giteaPages<T extends { id: number }>(
  http: HttpClient,
  path: string,
  page: z.ZodType<T[] | null>,
): AsyncGenerator<T[]> {
  const seen = new Set<number>();
  for (let number = 1; ; number++) {
    const items = await http.get(`${path}${path.includes('?') ? '&' : '?'}limit=50&page=${number}`, page);
    const fresh = (items ?? []).filter(({ id }) => !seen.has(id));
    if (fresh.length === 0) return;
    for (const { id } of fresh) seen.add(id);
    yield fresh;
  }
}

export async function giteaList<T extends { id: number }>(
  http: HttpClient,
  path: string,
  item: z.ZodType<T>,
): Promise<T[]> {
  const items: T[] = [];
  for await (const page of giteaPages(http, path, z.array(item).nullable())) items.push(...page);
  return items;
}

/** From git itself. The list of branches lags behind a push. */
export async function giteaBranchHead(
  { http, repo, location }: RepositoryApi,
  branch: string,
): Promise<string> {
  // These are all the refs that start with the name.
  const refs = await http.get(
    `${repo}/git/refs/heads/${encodeSegments(branch)}`,
    z.union([z.array(Ref), Ref]),
  );
  const found = [refs].flat().find(({ ref }) => ref === `refs/heads/${branch}`);
  if (!found) throw new Refusal({ cause: `${location.repository} has no branch ${branch}.` });
  return found.object.sha;
}
