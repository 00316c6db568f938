// The user's own proxy, which Tidemill's passes connections on to. A job gets neither its address nor its login.
import { once } from 'node:events';
import http from 'node:http';
import net, { type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { formatAddress } from '../../domain/sandbox.ts';
import { type Destination, destinationOf } from './addresses.ts';

export type UserProxies = (protocol: 'http' | 'https', destination: Destination) => URL | undefined;

/** In the settings of a package manager or an agent's CLI. */
const PROXY_SETTING = /((?<!go|no[-_]?)proxy["']?\s*[=:]?\s*["']?)(https?:\/\/[^\s"']+)/gi;
const NO_PROXY_SETTING = /(no[-_]?proxy["']?\s*[=:]\s*["']?)([^"'\n]*)/gi;
const NOT_PROXIED = 'localhost,127.0.0.1,::1,0.0.0.0';

/** The variables count first, and then a proxy that one of the `settings` names. */
export function userProxiesIn(env: Record<string, string>, settings: string[]): UserProxies {
  const valueOf = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const settingOf = (pattern: RegExp): string | undefined =>
    [...settings.join('\n').matchAll(pattern)][0]?.[2];
  const exceptions =
    (valueOf('no_proxy') ?? settingOf(NO_PROXY_SETTING) ?? '').toLowerCase().match(/[^\s,]+/g) ?? [];
  return (protocol, destination) => {
    const proxy = valueOf(`${protocol}_proxy`) ?? valueOf('all_proxy') ?? settingOf(PROXY_SETTING);
    if (!proxy || exceptions.some((exception) => isException(exception, destination))) return undefined;
    return new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
  };
}

/** Puts the job's proxy in the place of the user's. */
export function withProxySetting(settings: string, port: number): string {
  return settings
    .replace(PROXY_SETTING, `$1http://127.0.0.1:${port}`)
    .replace(NO_PROXY_SETTING, `$1${NOT_PROXIED}`);
}

export function withProxyVariables(env: Record<string, string>, port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const usual = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: NOT_PROXIED };
  const java = ['http', 'https']
    .map((name) => `-D${name}.proxyHost=127.0.0.1 -D${name}.proxyPort=${port}`)
    .join(' ');
  const isProxy = (name: string): boolean => /^(npm_config_|YARN_|PIP_|CARGO_)(\w+_)?proxy$/i.test(name);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !isProxy(name))),
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value])),
    // These tools do not heed the usual variables unless they are told to.
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTPS_PROXY: url,
    GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} ${java}`.trim(),
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${java} -Daether.connector.http.useSystemProperties=true`.trim(),
  };
}

export async function connectToProxy(proxy: URL): Promise<Socket> {
  if (!['http:', 'https:'].includes(proxy.protocol))
    throw new Error(`The sandbox cannot use a ${proxy.protocol} proxy. Set HTTPS_PROXY to an HTTP one.`);
  const { host, port } = destinationOf(proxy);
  const isSecure = proxy.protocol === 'https:';
  const socket = isSecure ? (await import('node:tls')).connect({ host, port }) : net.connect({ host, port });
  await once(socket, isSecure ? 'secureConnect' : 'connect');
  return socket.on('error', () => socket.destroy());
}

export async function tunnelThrough(proxy: URL, destination: Destination): Promise<Socket> {
  const [socket, address] = [await connectToProxy(proxy), formatAddress(destination)];
  const headers = { host: address, ...loginHeaderOf(proxy) };
  const request = http.request({ createConnection: () => socket, method: 'CONNECT', path: address, headers });
  const [{ statusCode }, , head] = (await once(request.end(), 'connect')) as [
    http.IncomingMessage,
    Socket,
    Buffer,
  ];
  if (statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  throw new Error(`Your own proxy answered ${statusCode ?? 'nothing'} for ${address}.`);
}

export function loginHeaderOf({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? { 'proxy-authorization': `Basic ${login}` } : {};
}

function isException(exception: string, destination: Destination): boolean {
  const [subnet = '', bits] = exception.split('/');
  if (bits && net.isIPv4(subnet)) {
    const range = new net.BlockList();
    range.addSubnet(subnet, Number(bits));
    return range.check(destination.host);
  }
  const domain = exception.replace(/^\*?\.?/, '');
  return (
    domain === '' ||
    [destination.host, formatAddress(destination)].some((name) => `.${name}`.endsWith(`.${domain}`))
  );
}
