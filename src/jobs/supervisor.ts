import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/text.ts';
import { identify } from '../system/process-identity.ts';
import { AwakeClock } from './awake-clock.ts';
import { recordFile } from './job-files.ts';
import type { ConversationHandler, Job, JobEnding, JobResult } from './job.ts';
import type { Output } from './output.ts';
import type { ProcessTree } from './process-tree.ts';
import { mask } from './secrets.ts';

const CONVERSATION_WAIT_MS = 10_000;

/** Takes one command from its start to its result. The first reason to end it is the one that counts. */
export class Supervisor {
  private readonly ending: Promise<JobEnding>;
  private decide: (ending: JobEnding) => void = () => undefined;
  private failure: JobEnding | undefined;

  constructor(
    private readonly job: Job,
    private readonly tree: ProcessTree,
    private readonly output: Output,
  ) {
    this.ending = new Promise((resolve) => (this.decide = resolve));
  }

  async run(handler: ConversationHandler | undefined): Promise<JobResult> {
    const clock = new AwakeClock(this.job.timeoutMs, () => this.end({ kind: 'timeout' }));
    const conversation = this.start(handler).catch((error: unknown) => this.fail(error));
    const ending = await this.ending;
    const durationMs = clock.read();
    if (!(this.job.keepsChildren && ending.kind === 'exited')) await this.tree.end();
    try {
      this.output.drain();
    } catch (error) {
      this.fail(error);
    }
    await Promise.race([conversation, sleep(CONVERSATION_WAIT_MS)]);
    return { ending: this.failure ?? ending, durationMs };
  }

  end(ending: JobEnding): void {
    this.decide(ending);
  }

  /** A job with a gap in its record does not count, however it ended. */
  fail(error: unknown): void {
    this.failure ??= { kind: 'unrecorded', message: mask(messageOf(error), this.job.secrets) };
    this.end(this.failure);
  }

  private async start(handler: ConversationHandler | undefined): Promise<void> {
    const { folder, input, secrets, attendant } = this.job;
    this.output.record();
    const stdin = this.spawn()?.stdin;
    // A command is free not to read its input.
    stdin?.on('error', () => undefined);
    if (!handler || !stdin) return void stdin?.end(input);

    const stdout = this.output.copyStdout();
    await handler({
      folder,
      input: attendant?.input,
      stdin,
      stdout,
      mask: (text) => mask(text, secrets),
      end: () => this.end({ kind: 'ended' }),
    });
    stdout.destroy();
  }

  private spawn(): ChildProcess | undefined {
    const { argv, cwd, env, folder } = this.job;
    const [program = '', ...args] = argv;
    let command: ChildProcess;
    try {
      command = spawn(program, args, {
        cwd,
        env: { ...env, TIDEMILL_JOB: `${process.env.TIDEMILL_JOB ?? ''}${this.tree.mark}` },
        stdio: [stdinOf(this.job), ...this.output.descriptors],
        // In a group of its own, so that a script's `kill 0` spares the runner.
        detached: true,
      });
    } catch (error) {
      this.cannotStart(error);
      return undefined;
    }
    command.on('error', (error) => this.cannotStart(error));
    command.on('exit', (code, signal) => {
      this.end(code === null ? { kind: 'signalled', signal: String(signal) } : { kind: 'exited', code });
    });
    if (command.pid === undefined) return undefined;
    this.tree.adoptGroup(command.pid);
    const identity = identify(command.pid);
    if (identity) writeFileSync(recordFile(folder, 'command'), JSON.stringify(identity));
    return command;
  }

  private cannotStart(error: unknown): void {
    const { cwd, secrets } = this.job;
    // Node blames the program for a missing folder too.
    const message = existsSync(cwd) ? messageOf(error) : `The folder ${cwd} does not exist.`;
    this.end({ kind: 'cannot-start', message: mask(message, secrets) });
  }
}

/** What the command's stdin is connected to. */
function stdinOf({ attendant, input }: Job): number | 'pipe' | 'ignore' {
  if (attendant) return 'pipe';
  return input === undefined ? 'ignore' : (namelessMemoryFile(Buffer.from(input)) ?? 'pipe');
}

/** Node's pipes are sockets, which Linux does not let a program open as `/dev/stdin`. */
function namelessMemoryFile(content: Buffer): number | undefined {
  const file = `/dev/shm/tidemill-${randomUUID()}`;
  try {
    const fd = openSync(file, 'wx+', 0o600);
    rmSync(file);
    return writeSync(fd, content, 0, content.length, 0) === content.length ? fd : undefined;
  } catch {
    return undefined;
  }
}
