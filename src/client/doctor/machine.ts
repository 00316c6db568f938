import envPaths from 'env-paths';
import { execa } from 'execa';
import { statfs } from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import { Refusal } from '../../domain/refusal.ts';
import type { Settings } from '../../domain/settings.ts';
import { gitVersion, OLDEST_GIT } from '../../repository/git/user-checkout.ts';
import { gitFaults, isOlder } from '../../settings/rules/checkout.ts';
import { listFolder } from '../../system/files.ts';
import { homePath, openHome } from '../../system/home.ts';
import { checkCluster } from '../../temporal/connection.ts';
import { findServer } from '../../temporal/server.ts';
import type { DiagnosisFields } from './diagnosis.ts';

const OLDEST_NODE = '20.5';
const INSTALLERS = ['micromamba', 'mamba', 'conda', 'curl', 'wget', 'node'];
const INSTALL_TEMPORAL = 'Install the Temporal CLI and put it on PATH, or set TEMPORAL_ADDRESS to a cluster.';
const PROBE_MS = 30_000;
const GB = 1024 ** 3;
const DISK = { tight: 2 * GB, full: GB / 10 };

/** A program that is given by its path may not exist until the set-up has run. */
const PROGRAM = /^(?:cd \S+ && )?(\w[\w.+-]*)(?:\s|$)/;

export function nodeFindings(): DiagnosisFields {
  const version = process.versions.node;
  const tooOld = { cause: `Node ${version} is too old.`, remedy: `Install Node ${OLDEST_NODE} or later.` };
  return { summary: version, facts: { version }, faults: isOlder(version, OLDEST_NODE) ? [tooOld] : [] };
}

export async function gitFindings(): Promise<DiagnosisFields> {
  const version = await gitVersion();
  const summary = `${version ?? 'not found'} (the oldest that works is ${OLDEST_GIT})`;
  return { summary, facts: { version }, faults: await gitFaults() };
}

/** Starts no server and installs nothing. */
export async function temporalFindings(): Promise<DiagnosisFields> {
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

export async function diskFindings(): Promise<DiagnosisFields> {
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

/** Only warnings, since the set-up may install what is missing. Runs none of the commands. */
export async function missingProgramWarnings({ setup, checks }: Settings): Promise<string[]> {
  const programs = new Set([...setup, ...checks].flatMap(({ run }) => PROGRAM.exec(run)?.[1] ?? []));
  const warnings: string[] = [];
  for (const program of programs) {
    // The shell also knows its own words, such as `test` and `for`.
    const { failed } = await execa('/bin/sh', ['-c', 'command -v "$0"', program], { reject: false });
    if (failed)
      warnings.push(`${program} is not on PATH. Install it, or correct the command that starts with it.`);
  }
  return warnings;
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

async function cliFindings(cli: string): Promise<DiagnosisFields> {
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
