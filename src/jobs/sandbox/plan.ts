// Turns what a job declares, and what the user has allowed, into mounts and network rules.
import { existsSync, mkdirSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import {
  type CommandSettings,
  OPEN_NETWORK,
  parseAddress,
  unconfinedCommands,
  worktreeCommands,
} from '../../domain/sandbox.ts';
import type { SandboxSettings } from '../../domain/settings.ts';
import { digest, isWithin, resolveLinks, resolvePath } from '../../system/files.ts';
import type { Job } from '../job.ts';
import { cacheFolders, toolHomes } from './caches.ts';
import { privateFolder, temporaryFolder } from './layout.ts';
import { arrangeMounts, withoutSockets } from './mounts.ts';
import { readPackageManagers } from './package-managers.ts';
import { programsIn, SYSTEM_FOLDERS, toolchainPaths } from './toolchains.ts';
import { findSandboxTools } from './tools.ts';
import type { JobAccess, Mount, SandboxPlan } from './types.ts';
import { withheldVariables } from './variables.ts';

type ConfinedSettings = CommandSettings & { sandbox: SandboxSettings };
type PlannedJob = Pick<Job, 'argv' | 'folder' | 'env' | 'cwd'>;

export function planSandbox(settings: ConfinedSettings, job: PlannedJob, access: JobAccess): SandboxPlan {
  const { network } = settings.sandbox;
  const { agent, store, repositories, denialLog, ports, server } = access;
  // An agent's own variables do not say where the registries are.
  const packages = readPackageManagers({ ...process.env, ...job.env }, access.checkout);
  const listed = network
    .filter((entry) => entry !== OPEN_NETWORK)
    .flatMap((entry) => parseAddress(entry) ?? []);
  return {
    tools: findSandboxTools(),
    mounts: mountsOf(settings, job, access, packages.paths),
    copies: byRealPath({ ...packages.copies, ...gitIdentity(job), ...agent?.copies }),
    logins: agent?.logins.map(inRealFolder) ?? [],
    results: access.results ?? [],
    network: {
      allowed: [...listed, ...(agent?.provider ?? [])],
      isOpen: network.includes(OPEN_NETWORK),
      server,
    },
    registries: access.registries ? packages.registries : [],
    sharesPorts: unconfinedCommands(settings).length > 0,
    withheld: agent ? [] : withheldVariables(settings, job.env, job.argv.at(-1) ?? ''),
    home: resolveLinks(access.home),
    checkout: resolveLinks(access.checkout),
    userHome: resolveLinks(homeOf(job)),
    store,
    repositories,
    denialLog,
    ports,
  };
}

function mountsOf(
  settings: ConfinedSettings,
  job: PlannedJob,
  access: JobAccess,
  packagePaths: string[],
): Mount[] {
  const { agent, checkout, home, store } = access;
  const userHome = homeOf(job);
  const homes = [...new Set([userHome, ...accountHome()])];
  const read = settings.sandbox.read.map((written) => resolvePath(checkout, written));
  const write = settings.sandbox.write.map((written) => resolvePath(checkout, written));
  for (const folder of write) createIfMissing(folder);

  const named = worktreeCommands(settings).flatMap(({ run }) => programsIn(run));
  // The self-test runs Tidemill's own Node, which may be off PATH and need the libraries beside it.
  const programs = [process.execPath, ...named, ...(agent?.programs ?? [])].filter((program) =>
    path.isAbsolute(program),
  );
  const tools = toolchainPaths({ ...job.env, HOME: userHome }, programs, write);
  const holdsNoHome = (file: string): boolean => !homes.some((each) => isWithin(file, each));
  const found = [...tools, ...packagePaths].filter(holdsNoHome).filter((file) => !isWithin(home, file));

  const caches = cacheFolders({ ...job.env, HOME: userHome });
  // A toolchain is read-only, so a cache inside it needs its mount point.
  for (const cache of caches)
    if (found.includes(path.dirname(cache)) && existsSync(path.dirname(cache))) createIfMissing(cache);

  const as = (kind: 'read' | 'write' | 'hidden', paths: string[]): Mount[] =>
    paths.map((file) => ({ kind, path: file }));
  const keptIn = (folder: string, paths: string[]): Mount[] =>
    paths.map((file) => ({ kind: 'private', path: file, source: path.join(folder, folderNameFor(file)) }));
  const loginFolders = agent?.logins.map((file) => path.dirname(file)) ?? [];
  // Of two mounts at one path, the later counts.
  const mounts = arrangeMounts([
    ...as('read', [...SYSTEM_FOLDERS, ...found]),
    ...as('hidden', [checkout]),
    ...['/tmp', '/var/tmp'].map((file): Mount => ({
      kind: 'private',
      path: file,
      source: temporaryFolder(store),
    })),
    ...keptIn(path.join(store, 'caches'), caches),
    ...keptIn(privateFolder(job.folder), [
      ...homes,
      ...toolHomes(job.env),
      ...loginFolders,
      ...(agent?.folders ?? []),
    ]),
    ...Object.entries(agent?.sessions ?? {}).map(([file, source]): Mount => ({
      kind: 'private',
      path: file,
      source,
    })),
    ...as('read', read),
    ...as('write', write),
    ...as('hidden', [home]),
    ...as('write', [...access.write, ...(access.results ?? [])]),
    ...as('read', access.read),
  ]);
  return withoutSockets(mounts, { named: [...read, ...write], worktree: job.cwd });
}

function homeOf({ env }: PlannedJob): string {
  return env.HOME ?? homedir();
}

/** Java and ssh go by this one, whatever HOME says. An account in a container may have none. */
function accountHome(): string[] {
  try {
    return [userInfo().homedir].filter((folder) => folder !== '/');
  } catch {
    return [];
  }
}

/** Many test suites commit to repositories of their own. */
function gitIdentity(job: PlannedJob): Record<string, string> {
  return {
    [path.join(homeOf(job), '.gitconfig')]: '[user]\n\tname = Tidemill\n\temail = tidemill@localhost\n',
  };
}

function createIfMissing(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // It is a file, or the user could not write there either.
  }
}

function folderNameFor(file: string): string {
  return `${path.basename(file).replace(/^\./, '')}-${digest(file, 6)}`;
}

function byRealPath(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([file, content]) => [inRealFolder(file), content]));
}

/** The file itself may be a link, in whose place the job gets a copy. */
function inRealFolder(file: string): string {
  return path.join(resolveLinks(path.dirname(file)), path.basename(file));
}
