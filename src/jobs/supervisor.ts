import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/text.ts';
import { identify } from '../system/process-identity.ts';
import { AwakeClock } from './awake-clock.ts';
import { describeEnding, succeeded } from './classify-ending.ts';
import { interruption, recordFile } from './job-files.ts';
import type { ConversationHandler, Job, JobEnding, JobResult } from './job.ts';
import { mask } from './mask.ts';
import type { Output } from './output.ts';
import type { ProcessTree } from './process-tree.ts';
import { readLog } from './read-log.ts';
import type { Launch } from './sandbox/backend.ts';
import type { Confinement } from './sandbox/confinement.ts';

const CONVERSATION_WAIT_MS = 10_000;
const SEARCHED_BYTES = 1024 * 1024;

/** Takes one command from its start to its result. The first reason to end it is the one that counts. */
export class Supervisor {
  private readonly ending: Promise<JobEnding>;
  private decide: (ending: JobEnding) => void = () => undefined;
  private failure: JobEnding | undefined;
  private confinement: Confinement | undefined;

  constructor(
    private readonly job: Job,
    private readonly tree: ProcessTree,
    private readonly output: Output,
  ) {
    this.ending = new Promise((resolve) => (this.decide = resolve));
  }

  async run(handler: ConversationHandler | undefined): Promise<JobResult> {
    const launch = await Promise.race([
      this.ending.then((ending): JobResult => ({ ending, durationMs: 0 })),
      this.prepareLaunch().catch((error: unknown) => this.sandboxFault(messageOf(error))),
    ]);
    if ('ending' in launch) return this.giveUp(launch);
    const clock = new AwakeClock(this.job.timeoutMs, () => this.end({ kind: 'timeout' }));
    const conversation = this.start(launch, handler).catch((error: unknown) => this.fail(error));
    const ending = await this.ending;
    const durationMs = clock.stop();
    if (!(this.job.keepsChildren && ending.kind === 'exited')) await this.tree.end();
    try {
      this.output.drain();
    } catch (error) {
      this.fail(error);
    }
    await (handler ? Promise.race([conversation, sleep(CONVERSATION_WAIT_MS)]) : conversation);
    const fault = this.confinement && (await this.leaveSandbox(this.confinement, ending));
    return fault ? this.giveUp(fault) : { ending: this.failure ?? ending, durationMs };
  }

  /** Whether the command has left processes running. */
  hasChildren(): boolean {
    const own = this.confinement?.backend.ownPids() ?? [];
    return this.tree.livePids().some((pid) => !own.includes(pid));
  }

  end(ending: JobEnding): void {
    this.decide(ending);
  }

  /** A job with a gap in its record does not count, however it ended. */
  fail(error: unknown): void {
    this.failure ??= { kind: 'unrecorded', message: mask(messageOf(error), this.job.secrets) };
    this.end(this.failure);
  }

  private async prepareLaunch(): Promise<Launch> {
    const { argv, cwd, sandbox } = this.job;
    const env = { ...this.job.env, TIDEMILL_JOB: `${process.env.TIDEMILL_JOB ?? ''}${this.tree.mark}` };
    if (!sandbox) return { argv, cwd, env, descriptors: [] };
    // Only a confined job pays for loading the proxy.
    const { Confinement } = await import('./sandbox/confinement.ts');
    this.confinement = new Confinement({ ...this.job, env }, sandbox);
    return this.confinement.open();
  }

  /** Gives a result if the ending was the sandbox's own, and not the command's. */
  private async leaveSandbox(confinement: Confinement, ending: JobEnding): Promise<JobResult | undefined> {
    const read = (name: 'stdout' | 'stderr'): Promise<string> =>
      readLog(this.job.folder, name, { maxBytes: SEARCHED_BYTES });
    const output = `${await read('stdout')}\n${await read('stderr')}`;
    const fate = confinement.fateOf(ending);
    if (fate === 'unstarted') return this.sandboxFault(output.trim() || describeEnding(ending));
    if (fate === 'killed') return { ending: interruption(this.job.folder), durationMs: 0 };
    try {
      const denials = await confinement.finish(output, !succeeded(ending));
      // The output of a command that passes may be read, as a hook's or a metric's is.
      if (!succeeded(ending)) this.output.append(denials.map((line) => `\n${line}`).join(''));
    } catch (error) {
      this.fail(error);
    }
    return undefined;
  }

  /** For a result that is not the command's. Not even set-up keeps anything then. */
  private async giveUp(result: JobResult): Promise<JobResult> {
    await Promise.all([this.tree.end(), this.confinement?.close()]);
    return result;
  }

  private sandboxFault(why: string): JobResult {
    const message = mask(why, this.job.secrets);
    return { ending: { kind: 'cannot-start', message }, durationMs: 0, isSandboxFault: true };
  }

  private async start(launch: Launch, handler: ConversationHandler | undefined): Promise<void> {
    const { folder, input, secrets, attendant } = this.job;
    this.output.record();
    const stdin = this.spawn(launch)?.stdin;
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

  private spawn({ argv, cwd, env, descriptors }: Launch): ChildProcess | undefined {
    const [program = '', ...args] = argv;
    const stdin = stdinOf(this.job);
    let command: ChildProcess;
    try {
      command = spawn(program, args, {
        cwd,
        env,
        stdio: [stdin, ...this.output.descriptors, ...descriptors],
        // In a group of its own, so that a script's `kill 0` spares the runner.
        detached: true,
      });
    } catch (error) {
      this.cannotStart(error);
      return undefined;
    } finally {
      if (typeof stdin === 'number') closeSync(stdin);
    }
    command.on('error', (error) => this.cannotStart(error));
    command.on('exit', (code, signal) => {
      this.end(code === null ? { kind: 'signalled', signal: String(signal) } : { kind: 'exited', code });
    });
    if (command.pid === undefined) return undefined;
    this.tree.adoptGroup(command.pid);
    const identity = identify(command.pid);
    if (identity) writeFileSync(recordFile(this.job.folder, 'command'), JSON.stringify(identity));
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
  let fd: number | undefined;
  try {
    fd = openSync(file, 'wx+', 0o600);
    rmSync(file);
    if (writeSync(fd, content, 0, content.length, 0) === content.length) return fd;
  } catch {
    // The machine has no such folder, or it is full.
  }
  if (fd !== undefined) closeSync(fd);
  return undefined;
}
