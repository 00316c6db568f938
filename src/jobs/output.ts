import path from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { CappedLog } from './capped-log.ts';
import { logFile, type LogName } from './job-files.ts';
import type { Job } from './job.ts';
import { StreamMask } from './mask.ts';
import { NamedPipe } from './named-pipe.ts';

/** Carries a command's output to its logs. A write that fails is thrown, from a timer if need be. */
export class Output {
  private readonly pipes: Record<LogName, NamedPipe>;
  private readonly flushes: (() => void)[] = [];
  private readonly logs = new Map<LogName, CappedLog>();
  private copy: PassThrough | undefined;

  constructor(private readonly job: Job) {
    const fifo = (name: LogName): string => path.join(job.folder, `.${name}-${process.pid}`);
    const [stdout, stderr] = NamedPipe.pair(fifo('stdout'), fifo('stderr'));
    this.pipes = { stdout, stderr };
  }

  /** The command's stdout and stderr. */
  get descriptors(): [number, number] {
    const { stdout, stderr } = this.pipes;
    return [stdout.writer, (this.job.mergeOutput ? stdout : stderr).writer];
  }

  record(): void {
    for (const name of ['stdout', 'stderr'] as const) {
      const log = new CappedLog(logFile(this.job.folder, name), this.job.logBytes);
      this.logs.set(name, log);
      const mask = new StreamMask(this.job.secrets);
      this.pipes[name].onData((chunk) => log.write(mask.push(chunk)));
      this.flushes.push(() => log.write(mask.flush()));
    }
  }

  /** Adds Tidemill's own words to what the command has printed as errors. */
  append(text: string): void {
    if (text) this.logs.get(this.job.mergeOutput ? 'stdout' : 'stderr')?.write(Buffer.from(`${text}\n`));
  }

  /** The command waits while this stream is not read, unless it is destroyed. */
  copyStdout(): Readable {
    const { stdout } = this.pipes;
    const copy = new PassThrough();
    stdout.onData((chunk) => (stdout.isPaused = copy.writable && !copy.write(chunk)));
    for (const event of ['drain', 'close']) copy.on(event, () => (stdout.isPaused = false));
    this.copy = copy;
    return copy;
  }

  /** Takes what is in the pipes now. It waits for no end of file, which any stray process could hold up. */
  drain(): void {
    try {
      for (const pipe of Object.values(this.pipes)) pipe.drain();
    } finally {
      this.copy?.end();
    }
    // What the command left running may go on writing.
    this.pipes.stdout.isPaused = false;
    for (const flush of this.flushes) flush();
  }

  close(): void {
    for (const each of [...Object.values(this.pipes), ...this.logs.values()]) each.close();
  }
}
