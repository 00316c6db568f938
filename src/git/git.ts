import { execa } from 'execa';

export interface GitOptions {
  cwd: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes, besides 0, that are answers and not failures. */
  allow?: number[];
}

export interface GitOutput {
  code: number;
  stdout: Buffer;
}

export class GitError extends Error {
  override name = 'GitError';
}

const TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

// Nothing depends on the user's hooks, and nothing is left running in the background.
const NEUTRAL_CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

// A caller inside a git hook or alias has these set, and they would redirect every command.
const NEUTRAL_ENV = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
};

/** Runs git and gives its output as text, without the last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).stdout.toString().replace(/\n$/, '');
}

/** Uses execa, since simple-git adds 50 ms to every command that prints nothing. */
export async function gitBytes(
  args: string[],
  { cwd, input, env, allow = [] }: GitOptions,
): Promise<GitOutput> {
  const result = await execa('git', [...NEUTRAL_CONFIG, ...args], {
    cwd,
    env: { ...NEUTRAL_ENV, ...env },
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  const code = result.exitCode ?? -1;
  if (result.failed && !allow.includes(code)) {
    const said = Buffer.from(result.stderr).toString().trim();
    throw new GitError(`git ${args[0] ?? ''} failed: ${said || result.shortMessage || `exit ${code}`}`);
  }
  return { code, stdout: Buffer.from(result.stdout) };
}
