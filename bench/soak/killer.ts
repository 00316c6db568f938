import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessEntry, processTable } from '../../src/system/process-table.ts';
import { markProcesses, serverOf, signal, workerOf } from '../../test/support/processes.ts';
import type { Project } from '../../test/support/project.ts';
import type { User } from './user.ts';

export const VICTIMS = ['command', 'worker', 'server', 'runner', 'sandbox', 'git', 'git reader'] as const;
export type Victim = (typeof VICTIMS)[number];

export interface Kill {
  victim: Victim;
  at: number;
}

const LOOK_MS = 50;
const PATIENCE_MS = 500;
/** Longer than an idle runner or git reader stays. */
const EXIT_MS = 20_000;

/** Sends SIGKILL to the project's own processes. */
export class Killer {
  readonly kills: Kill[] = [];
  /** The runners that it has killed, or whose sandbox it has, as their marks name them. */
  readonly runners = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly user: User,
  ) {
    markProcesses(project);
  }

  /** Kills a process of the first of these kinds that has one, and gives that kind. It waits a while for any. */
  async kill(kinds: Victim[], choice: number) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(LOOK_MS)) {
      for (const victim of kinds) {
        const found = await this.find(victim);
        const entry = found[Math.floor(choice * found.length)];
        if (!entry) continue;
        const runner = victim === 'sandbox' ? processTable.find(entry.parent) : victim === 'runner' && entry;
        const at = Date.now();
        if (!signal(entry.pid)) continue;
        this.kills.push({ victim, at });
        if (runner) this.runners.add(`${runner.pid}-${runner.started}`);
        return victim;
      }
    }
    return undefined;
  }

  /** What is alive besides the worker and the server, once processes that are on their way out have gone. */
  async strays() {
    const [worker, server] = [await workerOf(this.project), await serverOf(this.project.home)];
    // The worker keeps a few idle shells, from which it starts git.
    const isShell = (entry: ProcessEntry) => entry.parent === worker && !isRunner(entry) && !isGit(entry);
    const isService = (entry: ProcessEntry) =>
      entry.pid === worker || entry.group === server || isShell(entry);
    const list = () => this.processes().filter((entry) => !isService(entry));
    for (const deadline = Date.now() + EXIT_MS; list().length > 0 && Date.now() < deadline;) await sleep(200);
    return list().map(({ pid }) => pid);
  }

  /** Each has the home's folder in its PATH or, in the sandbox, in other variables. */
  private processes() {
    const { started } = processTable.find(process.pid)!;
    return processTable.list().flatMap((entry) => {
      const variables = entry.started < started ? '' : entry.environment();
      return variables.includes(this.project.home.folder) ? { ...entry, environment: () => variables } : [];
    });
  }

  private async find(victim: Victim): Promise<ProcessEntry[]> {
    const only = (pid?: number) => [pid && processTable.find(pid)].filter(Boolean) as ProcessEntry[];
    if (victim === 'command') return only(this.user.pid);
    if (victim === 'worker') return only(await workerOf(this.project));
    if (victim === 'server') return only(await serverOf(this.project.home));
    const all = this.processes();
    if (victim === 'git') return all.filter((entry) => isGit(entry) && !isReader(entry));
    if (victim === 'git reader') return all.filter(isReader);
    const runners = all.filter(isRunner);
    return victim === 'runner'
      ? runners
      : all.filter(({ parent }) => runners.some(({ pid }) => pid === parent));
  }
}

/** A runner leads a group of its own, and has a PATH but no HOME. */
function isRunner({ pid, group, environment }: ProcessEntry) {
  const variables = environment();
  return pid === group && variables.includes('PATH=') && !variables.includes('HOME=');
}

// Tidemill sets these for its own git commands, and for nothing else.
const isGit = ({ environment }: ProcessEntry) => environment().includes('GIT_OPTIONAL_LOCKS=0');
const isReader = ({ environment }: ProcessEntry) => environment().includes('GIT_FLUSH=1');
