import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import QuickLRU from 'quick-lru';
import { Refusal } from '../domain/refusal.ts';
import type { ForgeLocation } from '../domain/settings.ts';
import { declareSecrets } from '../jobs/secrets.ts';

const GITHUB = ['GITHUB_TOKEN', 'GH_TOKEN'];
const GITHUB_ENTERPRISE = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
const GITEA = ['GITEA_TOKEN', 'FORGEJO_TOKEN'];

/** Every variable that can hold a forge's token. */
export const FORGE_TOKEN_VARIABLES: readonly string[] = [...GITHUB, ...GITHUB_ENTERPRISE, ...GITEA];

export const LINEAR_TOKEN_VARIABLE = 'LINEAR_API_KEY';

/** By host. They expire, so that a worker takes up a new login. */
const ghTokens = new QuickLRU<string, string>({ maxSize: 10, maxAge: 60_000 });

export async function forgeToken(location: ForgeLocation): Promise<string> {
  const host = hostOf(location);
  const variable = variableInUse(location);
  const token = variable ? process.env[variable]?.trim() : location.use === 'github' && (await ghToken(host));
  if (token) return token;
  throw new Refusal({
    cause: `There is no token for ${host}.`,
    remedy:
      location.use === 'github'
        ? `Set GITHUB_TOKEN or GH_TOKEN, or run \`gh auth login --hostname ${host}\`.`
        : 'Set GITEA_TOKEN or FORGEJO_TOKEN to an access token, from Settings > Applications.',
  });
}

/** Where the token comes from, for a message. */
export function forgeTokenSource(location: ForgeLocation): string {
  return variableInUse(location) ?? (location.use === 'github' ? '`gh auth token`' : 'GITEA_TOKEN');
}

function variableInUse(location: ForgeLocation): string | undefined {
  const isOwnServer = !/(^|\.)(github|ghe)\.com$/.test(hostOf(location));
  const names = location.use === 'gitea' ? GITEA : [...(isOwnServer ? GITHUB_ENTERPRISE : []), ...GITHUB];
  return names.find((name) => process.env[name]?.trim());
}

function hostOf({ url }: ForgeLocation): string {
  return new URL(url).host.replace(/^api\.(?=github\.com$|.+\.ghe\.com$)/, '');
}

async function ghToken(host: string): Promise<string | undefined> {
  const known = ghTokens.get(host);
  if (known) return known;
  const options = { env: process.env, timeout: 20_000 };
  const asking = promisify(execFile)('gh', ['auth', 'token', '--hostname', host], options);
  const token = (await asking.catch(() => undefined))?.stdout.trim();
  if (token) ghTokens.set(host, token);
  declareSecrets([token]);
  return token;
}
