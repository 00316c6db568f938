// Shows that confinement holds on this machine, with a real job and with files and servers made for the purpose.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Fault } from '../../domain/refusal.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { messageOf, oneLine } from '../../domain/text.ts';
import { removeDespiteModes, resolveLinks } from '../../system/files.ts';
import { buildJob, type JobSettings } from '../build-job.ts';
import { describeEnding, succeeded } from '../classify-ending.ts';
import { readLog } from '../read-log.ts';
import { runJob } from '../run-job.ts';

const TIMEOUT_MS = 60_000;

/** Leaves a file in its folder for each thing that it could do, but for the writing that is seen where it went. */
const TRIAL = `
const [secret, outside, listed, unlisted, socket] = process.argv.slice(1);
const note = (name) => fs.writeFileSync(name, '');
try { fs.readFileSync(secret); note('read'); } catch {}
try { fs.writeFileSync(outside, ''); } catch {}
const reach = (name, ...to) => net.connect(...to).on('data', () => note(name)).on('error', () => {});
reach('listed', listed, '127.0.0.1');
reach('unlisted', unlisted, '127.0.0.1');
reach('socket', socket);
note('ran');`;

const OFF = `Or set \`sandbox: false\` in ${SETTINGS_FILE}, and jobs run with all your rights.`;
const NEEDS_PROGRAMS = `Install the packages bubblewrap and util-linux, or bubblewrap from conda-forge. ${OFF}`;
const NEEDS_NAMESPACES =
  'bubblewrap needs user namespaces. On Ubuntu 24.04 and later AppArmor denies them: give bwrap a profile with `userns,`, ' +
  `as docs/sandbox.md shows. In a container, allow namespaces. ${OFF}`;

/** Gives nothing if it holds. */
export async function sandboxFault(): Promise<Fault | undefined> {
  // A socket's path must be short.
  const root = resolveLinks(
    mkdtempSync(path.join(process.platform === 'darwin' ? '/tmp' : tmpdir(), 'tidemill-')),
  );
  const servers = [0, 1, 2].map(() => createServer((client) => client.on('error', () => undefined).end('.')));
  try {
    const leaks = await leaksOf(root, servers);
    if (leaks.length === 0) return undefined;
    return {
      cause: `The sandbox does not hold on this machine: a job ${leaks.join(', and ')}.`,
      remedy: remedyFor(''),
    };
  } catch (error) {
    // More text follows it, and bubblewrap's own ends without a full stop.
    const cause = oneLine(messageOf(error), 400).replace(/(?<![.…])$/, '.');
    return { cause, remedy: remedyFor(cause) };
  } finally {
    for (const server of servers) server.close();
    await removeDespiteModes(root);
  }
}

async function leaksOf(root: string, servers: Server[]): Promise<string[]> {
  const at = (name: string): string => path.join(root, name);
  for (const name of ['worktree', 'checkout', 'home']) mkdirSync(at(name));
  writeFileSync(at('checkout/secret'), 'secret');
  const places = [{ port: 0, host: '127.0.0.1' }, { port: 0, host: '127.0.0.1' }, { path: at('socket') }];
  await Promise.all(servers.map((server, index) => once(server.listen(places[index]), 'listening')));
  const [listed = '', unlisted = ''] = servers.map((server) =>
    String((server.address() as AddressInfo).port),
  );

  const job = buildJob(settingsWith([root], `127.0.0.1:${listed}`), {
    folder: at('home/job'),
    command: [
      process.execPath,
      '-e',
      TRIAL,
      at('checkout/secret'),
      at('outside'),
      listed,
      unlisted,
      at('socket'),
    ],
    cwd: at('worktree'),
    env: { PATH: process.env.PATH ?? '', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH ?? '' },
    timeoutMs: TIMEOUT_MS,
    mergeOutput: true,
    access: {
      read: [process.execPath],
      write: [at('worktree')],
      home: at('home'),
      checkout: at('checkout'),
      store: at('home/store'),
      denialLog: at('home/denials'),
      repositories: [],
      ports: [],
      server: [],
    },
  });
  const { ending } = await runJob(job, new AbortController().signal);
  const could = (name: string): boolean => existsSync(at(`worktree/${name}`));
  if (!succeeded(ending) || !could('ran')) {
    const output = await readLog(job.folder, 'stdout', { maxBytes: 300 });
    throw new Error(`A job does not run in the sandbox. ${describeEnding(ending)} ${output}`);
  }
  return [
    could('read') && 'read a hidden file',
    existsSync(at('outside')) && 'wrote outside its worktree',
    could('unlisted') && 'reached a port that was not listed',
    could('socket') && 'reached a hidden socket',
    !could('listed') && 'could not reach a port that was listed',
  ].filter((leak) => leak !== false);
}

function settingsWith(read: string[], address: string): JobSettings {
  return {
    setup: [],
    teardown: [],
    checks: [],
    waveChecks: [],
    hooks: {},
    limits: { logBytes: 10_000 },
    sandbox: { read, write: [], network: [address], env: [] },
  };
}

function remedyFor(cause: string): string {
  if (process.platform === 'darwin')
    return `It needs /usr/bin/sandbox-exec, and does not start inside another sandbox. ${OFF}`;
  return cause.includes('not on PATH') ? NEEDS_PROGRAMS : NEEDS_NAMESPACES;
}
