// Node starts a process by copying itself, which from a worker of 300 MB costs several times what a small git
// command does, and blocks the event loop meanwhile. So small shells start the commands instead.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { setKeepsAlive } from '../../system/child-process.ts';
import { kill } from '../../system/process-identity.ts';

export interface ShellOutput {
  code: number;
  stdout: Buffer;
  stderr: Buffer;
}

export interface ShellLimits {
  timeoutMs: number;
  maxBytes: number;
}

/** Something outside ended the shell. */
export class ShellKilled extends Error {}

const MOST_IDLE = 32;
const idle: Shell[] = [];

/** Runs a line of `sh` in this process's environment. It runs to its end even if this process is killed. */
export async function runInShell(line: string, limits: ShellLimits): Promise<ShellOutput> {
  const environment = JSON.stringify(process.env);
  let shell = idle.pop();
  for (; shell && !shell.suits(environment); shell = idle.pop()) shell.close();
  shell ??= new Shell(environment);
  const output = await shell.run(line, limits);
  if (idle.length < MOST_IDLE) idle.push(shell);
  else shell.close();
  return output;
}

/** A command that prints exactly these bytes, with no process of its own. */
export function printing(content: string | Buffer): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const bytes = Buffer.from(content).toString('latin1');
  return `printf '${bytes.replace(/^-|[^\n -~]|[%'\\]/g, octal)}'`;
}

class Shell {
  private readonly process: ChildProcessWithoutNullStreams;
  private alive = true;

  constructor(private readonly environment: string) {
    this.process = spawn('/bin/sh', { cwd: '/', detached: true });
    for (const event of ['error', 'exit']) this.process.on(event, () => (this.alive = false));
    this.process.stdin.on('error', () => undefined);
    // While a line runs, its timer keeps this process alive. An idle shell does not, and ends with it.
    setKeepsAlive(this.process, false);
  }

  suits(environment: string): boolean {
    return this.alive && environment === this.environment;
  }

  async run(line: string, { timeoutMs, maxBytes }: ShellLimits): Promise<ShellOutput> {
    const end = randomUUID();
    const late = new AbortController();
    late.signal.addEventListener('abort', () => this.kill());
    const timer = setTimeout(() => late.abort(), timeoutMs);
    // One compound command, so that a line which a kill cuts short is never run.
    this.process.stdin.write(`{ (${line}) </dev/null; printf '%03d${end}' $?; printf ${end} >&2; }\n`);
    try {
      const [stdout, stderr] = await Promise.all([
        readUpTo(this.process.stdout, end, maxBytes),
        readUpTo(this.process.stderr, end, maxBytes),
      ]);
      return { code: Number(stdout.subarray(-3).toString()), stdout: stdout.subarray(0, -3), stderr };
    } catch (error) {
      this.kill();
      throw late.signal.aborted ? new Error('it ran out of time') : error;
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    this.process.stdin.end();
  }

  private kill(): void {
    const { pid } = this.process;
    if (this.alive && pid) kill(-pid, 'SIGTERM');
    this.alive = false;
  }
}

/** All that the stream gives until it pauses at `end`, without that. */
export function readUpTo(stream: Readable, end: string, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let [bytes, tail] = [0, ''];
    const onClose = (): void => reject(new ShellKilled('it was killed'));
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-end.length).toString('latin1')).slice(-end.length);
      if ((bytes += chunk.length) > maxBytes) reject(new Error('it printed too much'));
      else if (tail === end) resolve(Buffer.concat(chunks).subarray(0, -end.length));
      else return;
      stream.off('data', onData).off('close', onClose);
    };
    stream.on('data', onData).on('close', onClose);
  });
}
