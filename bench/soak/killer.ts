import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessEntry } from '../../src/system/process-table.ts';
import { markProcesses, serverOf, signal, workerOf } from '../../test/support/processes.ts';
import type { Project } from '../../test/support/project.ts';
import type { User } from './user.ts';

export const VICTIMS = ['cli', 'worker', 'server', 'runner', 'git'] as const;
type Victim = (typeof VICTIMS)[number];

const PATIENCE_MS = 5000;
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
    const [worker, server] = [await workerOf(this.project), await serverOf(this.project.home)];
    // The worker keeps a few idle shells, from which it starts git.
    const isService = (entry: ProcessEntry) =>
      entry.group === worker || entry.group === server || (entry.parent === worker && !isRunner(entry));
    const list = () => this.processes().filter((entry) => !isService(entry));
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
      case 'runner':
        return matching(isRunner);
      // Tidemill sets this for its own git commands, and for nothing else.
      case 'git':
        return matching(({ environment }) => environment().includes('GIT_OPTIONAL_LOCKS=0'));
    }
  }
}

/** A runner leads a group of its own, and has no HOME. */
function isRunner({ pid, group, environment }: ProcessEntry) {
  return pid === group && !environment().includes('HOME=');
}
