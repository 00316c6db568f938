import { execFileSync } from 'node:child_process';
import { constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CappedLog } from './capped-log.ts';
import { logFile, type LogName } from './job-files.ts';
import type { Job } from './job.ts';
import { StreamMask } from './secrets.ts';

interface Pipe {
  reader: Socket;
  writer: number;
}

/** Carries a command's output to its logs. A write that fails is thrown, from an event if need be. */
export class Output {
  private readonly pipes: Record<LogName, Pipe>;
  private readonly flushes: (() => void)[] = [];
  private copy: PassThrough | undefined;
  private isDraining = false;

  /** Node's own pipes are sockets, which two streams cannot share and `> /dev/stderr` cannot open. */
  constructor(private readonly job: Job) {
    const fifo = (name: LogName): string => path.join(job.folder, `.${name}-${process.pid}`);
    execFileSync('mkfifo', ['-m', '600', fifo('stdout'), fifo('stderr')], { stdio: 'pipe' });
    this.pipes = { stdout: openPipe(fifo('stdout')), stderr: openPipe(fifo('stderr')) };
  }

  /** The command's stdout and stderr. */
  get descriptors(): [number, number] {
    const { stdout, stderr } = this.pipes;
    return [stdout.writer, (this.job.mergeOutput ? stdout : stderr).writer];
  }

  record(): void {
    for (const name of ['stdout', 'stderr'] as const) {
      const log = new CappedLog(logFile(this.job.folder, name), this.job.logBytes);
      const mask = new StreamMask(this.job.secrets);
      this.pipes[name].reader.on('data', (chunk: Buffer) => log.write(mask.push(chunk)));
      this.flushes.push(() => log.write(mask.flush()));
    }
  }

  /** The command waits while this stream is not read, unless it is destroyed. */
  copyStdout(): Readable {
    const { reader } = this.pipes.stdout;
    const copy = new PassThrough();
    reader.on('data', (chunk: Buffer) => {
      if (copy.writable && !copy.write(chunk) && !this.isDraining) reader.pause();
    });
    copy.on('drain', () => reader.resume()).on('close', () => reader.resume());
    this.copy = copy;
    return copy;
  }

  /** Takes what is in the pipes now. It waits for no end of file, which any stray process could hold up. */
  async drain(): Promise<void> {
    this.isDraining = true;
    this.pipes.stdout.reader.resume();
    // Between two turns, the event loop reads all that is ready.
    await nextTurn();
    await nextTurn();
    this.copy?.end();
    for (const flush of this.flushes) flush();
  }
}

function openPipe(fifo: string): Pipe {
  const fd = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(fifo, constants.O_WRONLY);
  rmSync(fifo);
  return { reader: new Socket({ fd, writable: false }), writer };
}
