// Decides whether a job may connect to an address.
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { type Address, type Denial, formatAddress, isLoopback } from '../../domain/sandbox.ts';
import type { NetworkRules, SandboxPlan } from './types.ts';

export type Destination = Required<Address>;

export type Route =
  /** Connecting to the addresses that were judged leaves a name no chance to change its meaning. */
  { kind: 'allowed'; ips: string[]; isLocal: boolean } | { kind: 'denied'; denial: Denial };

const WEB_PORTS = [80, 443];

export async function routeTo(rules: NetworkRules, destination: Destination): Promise<Route> {
  const { host, port } = destination;
  const matching = rules.allowed.filter((rule) => matches(rule, destination));
  const isExact = matching.some((rule) => rule.port !== undefined);
  // A name that is not allowed is not looked up, since the question itself would carry it outside.
  const ips =
    matching.length > 0 || rules.isOpen || isLoopback(host) || isIP(host) ? await resolve(host) : [];
  const isLocal = isLoopback(host) || host === hostname().toLowerCase() || ips.some(isOfThisMachine);
  const needsPort = isLocal || !WEB_PORTS.includes(port);
  const denial: Denial = { key: 'network', what: formatAddress(needsPort ? destination : { host }) };

  for (const server of rules.server) {
    const serverIps = await resolve(server.host);
    const isServerLocal = serverIps.some(isOfThisMachine);
    // The user's own proxy may know a name that this machine does not.
    const isItsHost = isServerLocal
      ? isLocal || ips.length === 0
      : host === server.host || ips.some((ip) => serverIps.includes(ip));
    // A cluster has further ports, which Tidemill does not know.
    if (isItsHost && (port === server.port || (!isServerLocal && !isExact)))
      return { kind: 'denied', denial: { ...denial, never: "the run's server" } };
  }
  const isAllowed = isLocal
    ? isExact || (matching.length > 0 && WEB_PORTS.includes(port))
    : matching.length > 0 || rules.isOpen;
  return isAllowed ? { kind: 'allowed', ips, isLocal } : { kind: 'denied', denial };
}

/** The rules until the command itself has exited. */
export function rulesWithRegistries({ network, registries }: SandboxPlan): NetworkRules {
  return { ...network, allowed: [...network.allowed, ...registries] };
}

/** The ports of this machine that a job may reach. */
export function listedLoopbackPorts(plan: SandboxPlan): Destination[] {
  return rulesWithRegistries(plan).allowed.flatMap(({ host, port }) =>
    port && isLoopback(host) ? { host, port } : [],
  );
}

/** Of the http and https URLs in a text. */
export function addressesIn(text: string): Destination[] {
  const urls = text.match(/https?:\/\/[^\s"'`<>,|\\)]+/gi) ?? [];
  return urls.filter((url) => URL.canParse(url)).map((url) => destinationOf(new URL(url)));
}

export function destinationOf({ hostname: name, port, protocol }: URL): Destination {
  return { host: name.replace(/^\[|\]$|\.$/g, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

function matches(rule: Address, { host, port }: Destination): boolean {
  if (rule.port !== undefined && rule.port !== port) return false;
  if (rule.host.startsWith('*')) return host.endsWith(rule.host.slice(1));
  return (
    rule.host === host || [rule.host, host].every((each) => ['localhost', '127.0.0.1', '::1'].includes(each))
  );
}

async function resolve(host: string): Promise<string[]> {
  if (isIP(host)) return [host];
  if (host === 'localhost') return ['127.0.0.1', '::1'];
  return (await lookup(host, { all: true }).catch(() => [])).map(({ address }) => address);
}

/** A cloud hands out the machine's credentials at a link-local address, so those count too. */
function isOfThisMachine(ip: string): boolean {
  const own = new BlockList();
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');
  for (const subnet of [
    '127.0.0.0/8',
    '0.0.0.0/8',
    '169.254.0.0/16',
    '::/127',
    'fe80::/10',
    'fd00:ec2::/32',
  ]) {
    const [address = '', bits] = subnet.split('/');
    own.addSubnet(address, Number(bits), familyOf(address));
  }
  for (const { address } of Object.values(networkInterfaces()).flatMap((each) => each ?? []))
    own.addAddress(address, familyOf(address));
  return own.check(ip, familyOf(ip));
}
