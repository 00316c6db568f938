// Tells which variables and values are secrets.
import { unescape } from 'node:querystring';
import { mask } from './mask.ts';

const SHORTEST_SECRET = 8;

const SECRET_NAME =
  /(SECRETS?|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|AUTHORIZATION)(_|$)|(^|_)(KEYS?|PASS|PAT|AUTH)(_|$)|_PWD$/i;
// These say where a secret is or what kind it is, and not what it is.
const DESCRIBING_NAME =
  /_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|NAME|USER|USERNAME|TYPE|MODE|METHOD|PROVIDER)$|PUBLIC_KEY|^GIT_CONFIG_KEY_/i;
const COMMON_VALUE =
  /^(password|postgres|changeme|localhost|disabled|required|optional|undefined|development|production|placeholder)$/i;
const SWITCH_VALUE = /^(|[01]|true|false|yes|no|on|off|none)$/i;
const URL_CREDENTIALS = /:\/\/([^\s/:@]*)(?::([^\s/]*))?@/g;
// With no password, a user name of this length is a token.
const SHORTEST_URL_TOKEN = 20;

/** Those that the settings or a login have shown this process to be secrets, whatever their variables are called. */
const declared = new Set<string>();

export function declareSecrets(values: (string | undefined)[]): void {
  for (const value of values) if (value && isWorthHiding(value.trim())) declared.add(value.trim());
}

export function declareSecretVariables(names: string[] = []): void {
  declareSecrets(names.map((name) => process.env[name]));
}

/** Without these variables, and with their values masked in any other that has a copy. */
export function withoutTokens<Value extends string | undefined>(
  env: Record<string, Value>,
  names: string[] = [],
): Record<string, Value | string> {
  const tokens = names.map((name) => process.env[name]?.trim() ?? '').filter(isWorthHiding);
  const kept = Object.entries(env).filter(([name]) => !names.includes(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, value && tokens.length > 0 ? mask(value, tokens) : value]),
  );
}

/** The values that must not reach a log, except those so short or common that masking them would wreck it. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  const named = secretVariablesIn(env).map((name) => env[name]?.trim() ?? '');
  const inUrls = Object.values(env).flatMap((value = '') => credentialsInUrls(value));
  return [...new Set([...[...named, ...inUrls].filter(isWorthHiding), ...declared])];
}

/** The names of the variables whose whole value is a secret, however short. */
export function secretVariablesIn(env: Record<string, string | undefined>): string[] {
  const isSecret = (value = ''): boolean =>
    ![COMMON_VALUE, SWITCH_VALUE].some((each) => each.test(value.trim()));
  return Object.keys(env).filter(
    (name) => SECRET_NAME.test(name) && !DESCRIBING_NAME.test(name) && isSecret(env[name]),
  );
}

function isWorthHiding(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !COMMON_VALUE.test(value);
}

function credentialsInUrls(value: string): string[] {
  return [...value.matchAll(URL_CREDENTIALS)].flatMap(([, user = '', password = '']) => [
    ...(user.length >= SHORTEST_URL_TOKEN ? [user] : []),
    password,
    unescape(password),
  ]);
}
