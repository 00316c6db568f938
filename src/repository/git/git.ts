import { constants } from 'node:os';
import path from 'node:path';
import { messageOf, shellQuoted } from '../../domain/text.ts';
import { OUTSIDE_SIGNAL_CODES } from '../../jobs/classify-ending.ts';
import { askBatchProcess, type BatchQuestion, retireBatchProcesses } from './batch-process.ts';
import { printing, runInShell, ShellKilled, type ShellOutput } from './shell-pool.ts';

export interface GitOptions {
  cwd: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes, besides 0, that are answers and not failures. */
  allow?: number[];
  /** Lets it finish, and give up its locks, even if our process group is killed. */
  detached?: boolean;
}

export class GitError extends Error {
  override name = 'GitError';
}

/** A signal ended git, so its failure says nothing about the repository. No handler of a `GitError` may read it so. */
export class GitKilled extends Error {
  override name = 'GitKilled';
}

const LIMITS = { timeoutMs: 30 * 60_000, maxBytes: 512 * 1024 * 1024 };
const LARGEST_SHELL_INPUT = 256 * 1024;
const MAY_PROMPT = new Set(['clone', 'fetch', 'push', 'ls-remote', 'submodule', '-S']);

const DAMAGE =
  /object file .* is empty|is corrupt|inflate: |bad (tree |commit )?object|bad packed|not a (tree object|git repository)|(unable to|could not|failed to) (read|unpack) (tree|sha1|object|[0-9a-f]{40})|line in .*packed-refs|bad config line|reference broken|packfile .* (cannot|does not match)|far too short/i;
const STILL_DAMAGED =
  'Rebuilding the private clone did not help. Run `git fsck` in your repository and mend what it finds; then `tidemill run --restart` goes on from the saved work.';

const repairs = new Map<string, () => Promise<void>>();

// Nothing depends on the user's hooks, and nothing is left running in the background.
const NEUTRAL_CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'gc.auto=0',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

// A caller inside a git hook or alias has these set, and they would redirect every command.
const NEUTRAL_ENV: Record<string, string | undefined> = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
  GIT_DIFF_OPTS: undefined,
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
};

/** Runs git and gives its output as text, without the last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).stdout.toString().replace(/\n$/, '');
}

/** For commands whose output is a list: one item a line, or with `-z` one before each NUL. */
export async function gitList(args: string[], options: GitOptions): Promise<string[]> {
  const separator = args.includes('-z') ? '\0' : '\n';
  return (await gitBytes(args, options)).stdout.toString().split(separator).filter(Boolean);
}

/** simple-git is not used here, since it adds 50 ms to every command that prints nothing. */
export function gitBytes(args: string[], options: GitOptions): Promise<ShellOutput> {
  return repairing([options], () => {
    const running = suitsShell(args, options)
      ? runInShell(lineOf(args, options), LIMITS)
      : runDirectly(args, options);
    return outputOf(args, running, options.allow);
  });
}

/** Asks a command that reads stdin line by line, and is kept for the next question. `read` may throw a `GitError`. */
export function askBatchGit<Answer>(
  args: string[],
  where: GitOptions,
  question: BatchQuestion,
  read: (output: Buffer) => Answer,
): Promise<Answer> {
  const env = { ...NEUTRAL_ENV, GIT_FLUSH: '1', ...where.env };
  const command = { args: [...NEUTRAL_CONFIG, ...args], cwd: path.resolve(where.cwd), env };
  return repairing([where], async () =>
    read((await outputOf(args, askBatchProcess(command, question, LIMITS))).stdout),
  );
}

/** A command that finds this repository damaged has it repaired, and runs once more. */
export function repairWhenDamaged(gitDir: string, repair: () => Promise<void>): void {
  repairs.set(gitDir, repair);
}

/** Streams one command's output into another, however large it is. The second must refuse output that is cut short. */
export async function gitPipe(from: [string[], GitOptions], to: [string[], GitOptions]): Promise<void> {
  // A pipe has the exit code of its last command, which would hide that the first was killed.
  const pipe = `{ (${lineOf(...from)}); echo $? >&3; } | (${lineOf(...to)}) >/dev/null`;
  const line = `first=$({ ${pipe}; } 3>&1); last=$?; case $first in ''|${OUTSIDE_SIGNAL_CODES.join('|')}) exit 137; esac; exit $last`;
  await repairing([from[1], to[1]], () => outputOf(to[0], runInShell(line, LIMITS)));
}

/** For a bare repository, which git may refuse to find from its folder alone. */
export function inGitDir(gitDir: string): GitOptions {
  return { cwd: gitDir, env: { GIT_DIR: gitDir } };
}

/** Lets git read the objects of another repository too. */
export function withObjectsOf(gitDir: string, where: GitOptions): GitOptions {
  // Quoted, since the variable is a list and the path may hold its separator.
  const objects = JSON.stringify(path.join(gitDir, 'objects'));
  return { ...where, env: { ...where.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects } };
}

export async function unlessGitFails<T>(running: Promise<T>): Promise<T | undefined> {
  try {
    return await running;
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** Pathspecs that match these paths, whatever characters they hold. */
export function literalPathspecs(paths: string[]): string[] {
  return paths.map((file) => `:(literal)${file}`);
}

export function lines(items: string[]): string {
  return items.map((item) => `${item}\n`).join('');
}

async function repairing<Result>(places: GitOptions[], run: () => Promise<Result>): Promise<Result> {
  const repair = places.map(({ env }) => repairs.get(env?.GIT_DIR ?? '')).find(Boolean);
  const isDamage = (error: unknown): error is GitError =>
    error instanceof GitError && DAMAGE.test(error.message);
  try {
    return await run();
  } catch (error) {
    if (!repair || !isDamage(error)) throw error;
  }
  return repair()
    .then(retireBatchProcesses)
    .then(run)
    .catch((error: unknown) => {
      if (!isDamage(error)) throw error;
      throw new GitError(`${error.message}\n${STILL_DAMAGED}`);
    });
}

async function outputOf(
  args: string[],
  running: Promise<ShellOutput>,
  allow: number[] = [],
): Promise<ShellOutput> {
  const failure = (why: string): GitError => new GitError(`git ${args[0] ?? ''} failed: ${why}`);
  const killed = (): GitKilled => new GitKilled(`git ${args[0] ?? ''} was killed`);
  const { code, stdout, stderr } = await running.catch((error: unknown) => {
    throw error instanceof ShellKilled ? killed() : failure(messageOf(error));
  });
  if (OUTSIDE_SIGNAL_CODES.includes(code)) throw killed();
  if (code !== 0 && !allow.includes(code)) throw failure(stderr.toString().trim() || `exit ${code}`);
  return { code, stdout, stderr };
}

/** The shells have no terminal, on which a remote or a signing key may have to ask for a password. */
function suitsShell(args: string[], { input = '' }: GitOptions): boolean {
  return input.length <= LARGEST_SHELL_INPUT && !args.some((word) => MAY_PROMPT.has(word));
}

function lineOf(args: string[], { cwd, env, input = '' }: GitOptions): string {
  const variables = Object.entries({ ...NEUTRAL_ENV, ...env });
  const settings = variables.map(([name, value]) =>
    value === undefined ? `unset ${name}` : `export ${name}=${shellQuoted(value)}`,
  );
  const command = ['git', ...NEUTRAL_CONFIG, ...args].map(shellQuoted).join(' ');
  // A failed `cd` must not pass for one of git's answers.
  return `cd -- ${shellQuoted(path.resolve(cwd))} || exit 125; ${settings.join('; ')}; ${input.length > 0 ? `${printing(input)} |` : 'exec'} ${command}`;
}

async function runDirectly(
  args: string[],
  { cwd, env, input = '', detached }: GitOptions,
): Promise<ShellOutput> {
  // Most commands never get here, and would wait for the library to load.
  const { execa } = await import('execa');
  const result = await execa('git', [...NEUTRAL_CONFIG, ...args], {
    cwd,
    env: { ...NEUTRAL_ENV, ...env },
    input,
    detached,
    encoding: 'buffer',
    stripFinalNewline: false,
    timeout: LIMITS.timeoutMs,
    maxBuffer: LIMITS.maxBytes,
    reject: false,
  });
  const signal = result.timedOut || result.isMaxBuffer ? undefined : result.signal;
  const code = signal ? 128 + constants.signals[signal] : result.exitCode;
  if (code === undefined) throw new Error(result.shortMessage);
  return { code, stdout: Buffer.from(result.stdout), stderr: Buffer.from(result.stderr) };
}
