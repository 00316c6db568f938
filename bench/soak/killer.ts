import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessEntry } from '../../src/jobs/process-table.ts';
import { markProcesses, serverOf, signal, workerOf } from '../../test/support/processes.ts';
import type { Project } from '../../test/support/project.ts';
import type { User } from './user.ts';

export const VICTIMS = ['cli', 'worker', 'server', 'runner', 'git'] as const;
type Victim = (typeof VICTIMS)[number];

const PATIENCE_MS = 15_000;
const EXIT_WAITS = 50;

/** Sends SIGKILL to the project's own processes. */
export class Killer {
  readonly counts = { cli: 0, worker: 0, server: 0, runner: 0, git: 0 };
  /** The pids of the runners that it has killed. */
  readonly runners = new Set<number>();
  private readonly processes: () => ProcessEntry[];

  constructor(
    readonly project: Project,
    readonly user: User,
  ) {
    this.processes = markProcesses(project).list;
  }

  /** Waits for a process of that kind. If none turns up, the worker takes its place. Gives what was killed. */
  async kill(wanted: Victim, choice: number) {
    for (const deadline = Date.now() + PATIENCE_MS; !this.user.isDone; await sleep(20)) {
      const victim = Date.now() < deadline ? wanted : 'worker';
      const pids = await this.find(victim);
      const pid = pids[Math.floor(choice * pids.length)];
      if (pid === undefined || !signal(pid)) continue;
      this.counts[victim]++;
      if (victim === 'runner') this.runners.add(pid);
      return victim;
    }
    return 'nothing';
  }

  /** What is alive besides the worker and the server, once processes that are on their way out have gone. */
  async strays() {
    const services = [await workerOf(this.project), await serverOf(this.project.home)];
    const list = () => this.processes().filter(({ group }) => !services.includes(group));
    for (let waits = 0; waits < EXIT_WAITS && list().length > 0; waits++) await sleep(100);
    return list().map(({ pid }) => pid);
  }

  private async find(victim: Victim): Promise<(number | undefined)[]> {
    const matching = (test: (entry: ProcessEntry) => boolean) =>
      this.processes()
        .filter(test)
        .map(({ pid }) => pid);
    switch (victim) {
      case 'cli':
        return [this.user.pid];
      case 'worker':
        return [await workerOf(this.project)];
      case 'server':
        return [await serverOf(this.project.home)];
      // A runner leads a group of its own, and has no HOME.
      case 'runner':
        return matching(({ pid, group, environment }) => pid === group && !environment().includes('HOME='));
      // Tidemill sets this for its own git commands, and for nothing else.
      case 'git':
        return matching(({ environment }) => environment().includes('GIT_OPTIONAL_LOCKS=0'));
    }
  }
}
