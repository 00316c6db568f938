import type { Readable } from 'node:stream';
import { execa, type Options } from 'execa';

export interface GitOptions {
  cwd: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes, besides 0, that are answers and not failures. */
  allow?: number[];
  /** Lets it finish, and give up its locks, even if our process group is killed. */
  detached?: boolean;
}

export interface GitOutput {
  code: number;
  stdout: Buffer;
}

export class GitError extends Error {
  override name = 'GitError';
}

const FATAL = 128;
const TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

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
const NEUTRAL_ENV = {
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
  const { stdout } = await gitBytes(args, options);
  return stdout
    .toString()
    .split(args.includes('-z') ? '\0' : '\n')
    .filter(Boolean);
}

/** Uses execa, since simple-git adds 50 ms to every command that prints nothing. */
export async function gitBytes(args: string[], options: GitOptions): Promise<GitOutput> {
  const result = await execa('git', [...NEUTRAL_CONFIG, ...args], {
    ...spawning(options),
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  const code = result.exitCode ?? -1;
  if (result.failed && !options.allow?.includes(code)) throw failure(args, result);
  return { code, stdout: Buffer.from(result.stdout) };
}

/** Streams one command's output into another, however large it is. */
export async function gitPipe(from: [string[], GitOptions], to: [string[], GitOptions]): Promise<void> {
  const source = execa('git', [...NEUTRAL_CONFIG, ...from[0]], {
    ...spawning(from[1]),
    buffer: { stdout: false },
  });
  const sink = execa('git', [...NEUTRAL_CONFIG, ...to[0]], spawning({ ...to[1], input: source.stdout }));
  const received = await sink;
  source.stdout.destroy();
  const sent = await source;
  if (received.failed) throw sent.exitCode === FATAL ? failure(from[0], sent) : failure(to[0], received);
}

export function lines(items: string[]): string {
  return items.map((item) => `${item}\n`).join('');
}

interface Spawning extends Pick<Options, 'cwd' | 'env' | 'timeout' | 'detached'> {
  input: string | Buffer | Readable;
  encoding: 'buffer';
  stripFinalNewline: false;
  reject: false;
}

function spawning({
  cwd,
  env,
  input = '',
  detached = false,
}: Omit<GitOptions, 'input'> & Partial<Pick<Spawning, 'input'>>): Spawning {
  return {
    cwd,
    env: { ...NEUTRAL_ENV, ...env },
    input,
    detached,
    encoding: 'buffer',
    stripFinalNewline: false,
    timeout: TIMEOUT_MS,
    reject: false,
  };
}

function failure(args: string[], result: { stderr?: Uint8Array; shortMessage?: string }): GitError {
  const said = Buffer.from(result.stderr ?? [])
    .toString()
    .trim();
  return new GitError(`git ${args[0] ?? ''} failed: ${said || (result.shortMessage ?? '')}`);
}
