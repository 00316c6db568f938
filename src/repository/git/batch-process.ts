// Some of git's commands answer one question after another on stdin. One such process serves for hundreds that would
// each read a single object or make a single diff.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { setKeepsAlive } from '../../system/child-process.ts';
import { withMutex } from '../../system/mutex.ts';
import { readUpTo, ShellKilled, type ShellLimits, type ShellOutput } from './shell-pool.ts';

export interface BatchCommand {
  args: string[];
  cwd: string;
  /** What differs from this process's environment. */
  env: Record<string, string | undefined>;
}

export interface BatchQuestion {
  input: string;
  /** What the last line of the input makes git print, and no answer can hold. */
  end: string;
}

const IDLE_MS = 10_000;
/** Git keeps in memory what it has parsed. */
const MOST_QUESTIONS = 2000;
const KEPT_ERROR_CHARACTERS = 4000;

const running = new Map<string, BatchProcess>();

/** An exit code other than 0 means that the process has ended. The next question gets a new one. */
export async function askBatchProcess(
  command: BatchCommand,
  question: BatchQuestion,
  limits: ShellLimits,
): Promise<ShellOutput> {
  // A process stays in its folder when that is moved, or replaced by another.
  const key = JSON.stringify([command, statSync(command.cwd).ino]);
  return withMutex(key, () => {
    const batch = running.get(key) ?? new BatchProcess(key, command);
    running.set(key, batch);
    return batch.ask(question, limits);
  });
}

/** For when a repository's files have been replaced. A question that is under way is still answered. */
export function retireBatchProcesses(): void {
  for (const batch of running.values()) batch.retire();
}

class BatchProcess {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly ended: Promise<number>;
  private errors = '';
  private questions = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly key: string,
    { args, cwd, env }: BatchCommand,
  ) {
    this.process = spawn('git', args, { cwd, env: { ...process.env, ...env }, detached: true });
    this.process.stdin.on('error', () => undefined);
    this.process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.errors = (this.errors + text).slice(-KEPT_ERROR_CHARACTERS);
    });
    this.process.on('error', ({ message }) => (this.errors = message));
    this.ended = new Promise((resolve) => {
      this.process.on('close', (code, signal) => {
        this.retire();
        resolve(signal ? 128 + constants.signals[signal] : code || 1);
      });
    });
    // While a question is open, its timer keeps this process alive. An idle git does not, and ends with it.
    setKeepsAlive(this.process, false);
  }

  async ask({ input, end }: BatchQuestion, { timeoutMs, maxBytes }: ShellLimits): Promise<ShellOutput> {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.errors = 'it ran out of time';
      this.process.kill('SIGALRM');
    }, timeoutMs);
    this.errors = '';
    this.process.stdin.write(input);
    if (++this.questions === MOST_QUESTIONS) this.retire();
    try {
      if (this.process.stdout.destroyed) throw new ShellKilled();
      return { code: 0, stdout: await readUpTo(this.process.stdout, end, maxBytes), stderr: Buffer.alloc(0) };
    } catch (error) {
      if (error instanceof ShellKilled)
        return { code: await this.ended, stdout: Buffer.alloc(0), stderr: Buffer.from(this.errors) };
      this.retire();
      this.process.kill();
      throw error;
    } finally {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.retire(), IDLE_MS).unref();
    }
  }

  retire(): void {
    if (running.get(this.key) === this) running.delete(this.key);
    this.process.stdin.end();
  }
}
