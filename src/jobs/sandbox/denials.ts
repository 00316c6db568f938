// The kernel tells nobody what it has kept from a job, so that is read from the errors which the job has printed.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Denial } from '../../domain/sandbox.ts';
import { isWithin, resolveLinks } from '../../system/files.ts';
import { listeningPorts } from './listening-ports.ts';
import { mountAround, showsMachine } from './mounts.ts';
import type { SandboxPlan } from './types.ts';
import { unsafeToWrite } from './unsafe-paths.ts';

const MISSING = /No such file|ENOENT|not found|nonexistent|Cannot find module|Operation not permitted/i;
const READ_ONLY = /Read-only file system|EROFS/i;
const CREATING = /cannot (create|touch)|mkdir/i;
const REFUSED = /refused|Failed to connect|not connect/i;
const PATH = /(?<=['"‘`])\/[^'"’`]+(?=['"’`])|(?<=^|: )\/[^:'"]+(?=: )|(?<=^|[\s=(])\/[^\s'":,;()]+/g;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,4}(?:\([\d.:]+\)\W*)?(?:port\W)?(\d{2,5})\b/g;
const KERNELS_OWN = /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/;
const LONGEST_LINE = 1000;

export function denialsIn(output: string, plan: SandboxPlan): Denial[] {
  // An agent's CLI prints its tools' output inside JSON.
  const lines = output.split(/\n|\\n|":"|","/).filter((line) => line.length < LONGEST_LINE);
  const having = (error: RegExp): string[] => lines.filter((line) => error.test(line));
  const files = [...having(MISSING), ...having(READ_ONLY), ...having(REFUSED)].flatMap((line) =>
    (line.replaceAll('\\"', '"').match(PATH) ?? []).flatMap((file) => fileDenial(line, file, plan) ?? []),
  );
  const ports = having(REFUSED).flatMap((line) =>
    [...line.matchAll(LOCAL_PORT)].map(([, port]) => Number(port)),
  );
  return [...files, ...portDenials(ports, plan)];
}

/** For a command that has failed. */
export function variableDenialsIn(output: string, { withheld }: SandboxPlan): Denial[] {
  const words = new Set(output.match(/\w+/g));
  return withheld.filter((name) => words.has(name)).map((name) => ({ key: 'env', what: name }));
}

function fileDenial(line: string, written: string, plan: SandboxPlan): Denial | undefined {
  const { mounts, home, userHome, copies } = plan;
  const file = resolveLinks(written);
  const mount = mountAround(mounts, file);
  if (mount?.kind === 'write' || KERNELS_OWN.test(file) || file in copies) return undefined;
  const denial = (key: 'read' | 'write', what: string): Denial => ({
    key,
    // The settings are committed, and others have other homes.
    what: isWithin(userHome, what) ? path.join('~', path.relative(userHome, what)) : what,
    never: isWithin(home, file) ? "in Tidemill's home" : undefined,
    unsafe: key === 'write' ? unsafeToWrite(what, plan) : undefined,
  });
  const folder = path.dirname(file);
  if (READ_ONLY.test(line)) return denial('write', existsSync(file) || folder === '/' ? file : folder);
  // Such a folder is there for the job too, on the way to what it may see.
  if (showsMachine(mount) || mounts.some((each) => isWithin(file, each.path))) return undefined;
  if (CREATING.test(line))
    return existsSync(folder) && folder !== mount?.path ? denial('write', folder) : undefined;
  return existsSync(file) ? denial('read', file) : undefined;
}

function portDenials(ports: number[], { network, ports: own }: SandboxPlan): Denial[] {
  const listening = ports.length > 0 ? listeningPorts() : undefined;
  const isListed = (port: number): boolean =>
    own.includes(port) || network.allowed.some((each) => each.port === port);
  return ports
    .filter((port) => listening?.has(port) && !isListed(port))
    .map((port) => ({
      key: 'network',
      what: `127.0.0.1:${port}`,
      never: network.server.some((server) => server.port === port) ? "the run's server" : undefined,
    }));
}
