import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../test/support/project.ts';
import { until } from '../../test/support/until.ts';

/** A line that a command wrote to stderr, or the way in which it ended, unless that was exit 0. */
export interface Message {
  command: string;
  text: string;
  at: number;
}

const MOST_FAILURES_IN_A_ROW = 5;
const ASK = /tidemill approve (\S+)/;

/** Does what a person would: keeps `tidemill run` attached, gives a failed command again, and approves asks to try again. */
export class User {
  readonly messages: Message[] = [];
  /** Why it cannot go on. */
  failure?: string;
  stoppedAt?: number;
  private attached?: ReturnType<Project['start']>;
  private isAttached = false;
  private readonly pending: Promise<unknown>[] = [];
  private readonly asks = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly say: (line: string) => void,
  ) {}

  /** Of the attached command, while that lives. */
  get pid() {
    return this.attached?.pid;
  }

  keepAttached() {
    this.pending.push(this.runUntilItEnds());
  }

  giveSoon(...args: string[]) {
    this.pending.push(this.give(...args));
  }

  /** Gives a command until it succeeds. */
  async give(...args: string[]) {
    for (let tries = 0; tries < MOST_FAILURES_IN_A_ROW; tries++) {
      if ((await this.record(args[0], this.project.start(...args))).exitCode === 0) return;
      if (this.failure) return;
      await sleep(1000);
    }
    this.failure ??= `tidemill ${args.join(' ')} fails every time`;
  }

  async stop() {
    // A `run` that is only starting would find no live run, and start another.
    await until('the command to attach', () => this.isAttached || this.failure);
    this.stoppedAt = Date.now();
    await this.give('stop');
    await Promise.all(this.pending);
  }

  async leave() {
    await this.project.leave();
    await Promise.all(this.pending);
  }

  private async runUntilItEnds() {
    for (let inARow = 0; !this.failure && !this.stoppedAt;) {
      this.attached = this.project.start('run', '--watch', '--json');
      const { exitCode, stdout } = await this.record('run', this.attached);
      [this.attached, this.isAttached] = [undefined, false];
      // A run that has ended gets no second chance: what it has not landed is lost.
      if (stdout && !this.stoppedAt) this.failure ??= 'The run has ended by itself';
      inARow = exitCode === undefined ? 0 : inARow + 1;
      if (inARow === MOST_FAILURES_IN_A_ROW) this.failure ??= 'tidemill run fails every time';
    }
  }

  private async record(command: string, started: ReturnType<Project['start']>) {
    const note = (text: string) => {
      this.messages.push({ command, text, at: Date.now() });
      this.say(`${command}: ${text}`);
    };
    for await (const line of started.iterable({ from: 'stderr' })) {
      if (line.trim()) note(line);
      if (command === 'run' && line.includes('`tidemill ui`')) this.isAttached = true;
      const [, ask] = ASK.exec(line) ?? [];
      if (ask && !this.asks.has(ask) && this.asks.add(ask)) this.giveSoon('approve', ask);
    }
    const result = await started;
    if (result.exitCode !== 0) note(result.signal ?? `Exit ${result.exitCode}`);
    return result;
  }
}
