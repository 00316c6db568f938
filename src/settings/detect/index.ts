import { existsSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { AGENT_NAMES, describeAgent } from '../../agents/index.ts';
import { findBacklogs } from '../../backlog/index.ts';
import { git } from '../../repository/git/git.ts';
import { type CiCheck, ciChecksOf, withoutKnown } from './ci/checks.ts';
import { readCi } from './ci/index.ts';
import { detectCommands, type DetectedCommands, packageAround } from './commands.ts';
import { areCommitsSignedOff } from './commit-convention.ts';
import { hookChecks, installedHook } from './commit-hooks.ts';
import { type Formatter, formattersOf } from './formatters.ts';
import { filesOfRepository, type RepositoryFiles } from './repository-files.ts';

/** What `init` can tell about a repository and this machine. Paths are from the repository's root. */
export interface Detected extends DetectedCommands {
  /** The package that the backlogs and commands are for, or `.` for the whole repository. */
  folder: string;
  agents: string[];
  backlogs: string[];
  ciChecks: CiCheck[];
  /** CI definitions that could not be read, each with the reason. */
  unreadCi: string[];
  hookChecks: string[];
  formatters: Formatter[];
  signsOff: boolean;
  copy: string[];
}

/** Where `dir` is in one package of a monorepo, it takes that package. */
export async function detect(root: string, dir = root): Promise<Detected> {
  const repo = await filesOfRepository(root);
  const prefix = await git(['rev-parse', '--show-prefix'], { cwd: dir });
  const folder = packageAround(repo, prefix.replace(/\/$/, '') || '.');
  const commands = detectCommands(repo, folder);
  const fromHooks = hookChecks(repo, repo.read(await installedHook(root, 'pre-commit')));
  const ci = await readCi(root, repo);
  const ciChecks = ciChecksOf(repo, ci.steps, folder, commands);
  const envFiles = [...new Set(['.env', path.posix.join(folder, '.env')])];
  return {
    folder,
    agents: AGENT_NAMES.filter(isInstalled),
    backlogs: await backlogsOf(root, repo, folder),
    ...commands,
    ciChecks,
    unreadCi: ci.unread,
    hookChecks: withoutKnown(repo, fromHooks, [...commands.checks, ...ciChecks.map(({ run }) => run)]),
    formatters: formattersOf(repo, ci.steps, folder, commands),
    signsOff: await areCommitsSignedOff(root),
    copy: envFiles.filter((file) => existsSync(path.join(root, file)) && !repo.has(file)),
  };
}

function isInstalled(use: string): boolean {
  const { program } = describeAgent({ use, args: [], env: [] });
  return program !== undefined && which.sync(program, { nothrow: true }) !== null;
}

/** A package with none of its own takes the repository's, but never another package's. */
async function backlogsOf(root: string, repo: RepositoryFiles, folder: string): Promise<string[]> {
  const own = await findBacklogs(root, folder);
  if (own.length > 0 || folder === '.') return own;
  return (await findBacklogs(root)).filter((file) => packageAround(repo, path.posix.dirname(file)) === '.');
}
