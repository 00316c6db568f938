import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../test/support/project.ts';

const LOOK_MS = 20_000;
const LONGEST_STALL_MS = 5 * 60_000;
const MOST_FAILURES_IN_A_ROW = 5;

/** Does what a person would: gives `tidemill run` again when it has died, and approves an ask to try again. */
export class User {
  readonly asks: string[] = [];
  readonly failures: string[] = [];
  isDone = false;
  private command?: ReturnType<Project['start']>;

  constructor(private readonly project: Project) {}

  /** Of the attached command, while that lives. */
  get pid() {
    return this.command?.pid;
  }

  async seeRunThrough() {
    try {
      await Promise.race([this.runUntilItEnds(), this.answerWhenStalled()]);
    } finally {
      this.leave();
    }
  }

  leave() {
    this.isDone = true;
    this.command?.kill('SIGKILL');
  }

  private async runUntilItEnds() {
    for (let inARow = 0; !this.isDone;) {
      this.command = this.project.start('run', '--json');
      const { exitCode, stdout, stderr } = await this.command;
      this.command = undefined;
      // A run that has ended gets no second chance: what it has not landed is lost.
      if (stdout) return;
      inARow = exitCode === undefined ? 0 : inARow + 1;
      if (inARow > 0) this.failures.push(stderr.trim().split('\n').at(-1));
      if (inARow === MOST_FAILURES_IN_A_ROW) throw new Error(`tidemill run fails every time:\n${stderr}`);
    }
  }

  private async answerWhenStalled() {
    for (let [calls, stalledMs] = [0, 0]; ;) {
      await sleep(LOOK_MS, undefined, { ref: false });
      if (this.isDone) return;
      const now = this.project.calls().length;
      [calls, stalledMs] = [now, now > calls ? 0 : stalledMs + LOOK_MS];
      if (stalledMs === 0) continue;
      const { stdout } = await this.project.start('status', '--json');
      if (stalledMs > LONGEST_STALL_MS) throw new Error(`The run has stalled:\n${stdout}`);
      for (const { id, kind, text } of stdout ? JSON.parse(stdout).asks : []) {
        const isToTryAgain = kind === 'machine' || kind === 'provider';
        if (isToTryAgain && (await this.project.start('approve', id)).exitCode === 0) this.asks.push(text);
      }
    }
  }
}
