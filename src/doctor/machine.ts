import { statfs } from 'node:fs/promises';
import path from 'node:path';
import envPaths from 'env-paths';
import { execa } from 'execa';
import which from 'which';
import { Refusal } from '../domain/refusal.ts';
import { gitVersion, OLDEST_GIT } from '../git/checkout.ts';
import { listFolder } from '../home/files.ts';
import { gitFaults, isOlder } from '../rules/checkout.ts';
import { checkCluster } from '../services/connection.ts';
import { homePath, openHome } from '../services/home.ts';
import { findServer } from '../services/server.ts';
import type { Findings } from './examination.ts';

const OLDEST_NODE = '20.5';
const INSTALLERS = ['micromamba', 'mamba', 'conda', 'curl', 'wget'];
const INSTALL_TEMPORAL = 'Install the Temporal CLI and put it on PATH, or set TEMPORAL_ADDRESS to a cluster.';
const PROBE_MS = 30_000;
const GB = 1024 ** 3;
const DISK = { tight: 2 * GB, full: GB / 10 };

export function nodeFindings(): Findings {
  const version = process.versions.node;
  const tooOld = { cause: `Node ${version} is too old.`, remedy: `Install Node ${OLDEST_NODE} or later.` };
  return { summary: version, facts: { version }, faults: isOlder(version, OLDEST_NODE) ? [tooOld] : [] };
}

export async function gitFindings(): Promise<Findings> {
  const version = await gitVersion();
  const summary = `${version ?? 'not found'} (the oldest that works is ${OLDEST_GIT})`;
  return { summary, facts: { version }, faults: await gitFaults() };
}

/** Starts no server and installs nothing. */
export async function temporalFindings(): Promise<Findings> {
  const server = await findServer(homePath());
  if (server?.pid === null) {
    await checkCluster(server);
    return { summary: `your cluster at ${server.address} answers`, facts: { server: 'cluster' } };
  }
  if (server)
    return {
      summary: `running at ${server.address}, Web UI at ${server.ui ?? ''}`,
      facts: { server: 'running' },
    };

  const cli = await findTemporalCli();
  if (cli) return cliFindings(cli);
  const installer = INSTALLERS.find((program) => which.sync(program, { nothrow: true }));
  if (installer) {
    return {
      summary: `not installed; the first run installs it with ${installer}`,
      facts: { server: 'absent', installer },
    };
  }
  const cause = `Temporal is not installed, and there is none of ${INSTALLERS.join(', ')} to fetch it.`;
  throw new Refusal({ cause, remedy: INSTALL_TEMPORAL });
}

export async function diskFindings(): Promise<Findings> {
  const home = await openHome();
  const { bavail, bsize } = await statfs(home);
  const free = bavail * bsize;
  const freeGb = Math.round((free / GB) * 10) / 10;
  const remedy =
    'Free some space (`tidemill clean` may help), or set TIDEMILL_HOME to a folder on another disk.';
  const found = { summary: `${freeGb} GB free for ${home}`, facts: { freeGb } };
  if (free < DISK.full) return { ...found, faults: [{ cause: 'The disk is full.', remedy }] };
  return free < DISK.tight ? { ...found, warnings: [`That is little room for worktrees. ${remedy}`] } : found;
}

/** Where temporal-dev.sh looks: on PATH, then in the cache. */
async function findTemporalCli(): Promise<string | null> {
  const { XDG_CACHE_HOME, PATH = '' } = process.env;
  const cache = XDG_CACHE_HOME
    ? path.join(XDG_CACHE_HOME, 'tidemill')
    : envPaths('tidemill', { suffix: '' }).cache;
  const cached = (await listFolder(cache)).map((name) => path.join(cache, name));
  return which('temporal', { path: [PATH, ...cached].join(path.delimiter), nothrow: true });
}

async function cliFindings(cli: string): Promise<Findings> {
  const { stdout, failed } = await execa(cli, ['--version'], {
    stdin: 'ignore',
    timeout: PROBE_MS,
    reject: false,
  });
  if (failed) throw new Refusal({ cause: `${cli} does not run.`, remedy: INSTALL_TEMPORAL });
  const version = /Server (\d+\.\d+\.\d+)/.exec(stdout)?.[1];
  const summary = `${cli}${version ? ` (server ${version})` : ''}; a run starts it`;
  return { summary, facts: { server: 'stopped', version } };
}
