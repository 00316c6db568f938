import { setTimeout as sleep } from 'node:timers/promises';
import { askToEnd, kill, type ProcessIdentity } from '../system/process-identity.ts';
import { type ProcessEntry, processTable } from '../system/process-table.ts';

const GRACE_MS = 2000;
// Only a process that is stuck in the kernel, or is another user's, outlasts SIGKILL.
const GIVE_UP_MS = 10_000;
const LONGEST_WAIT_MS = 16;

/** Everything that one runner's command has started: by descent, by group, or by the mark in its environment. */
export class ProcessTree {
  /** Goes into `TIDEMILL_JOB`, after the marks of any jobs that this Tidemill itself runs in. */
  readonly mark: string;
  private startOf = new Map<number, number>();
  private groups: Set<number>;

  constructor(
    private readonly runner: ProcessIdentity,
    groups: number[] = [],
  ) {
    this.groups = new Set(groups);
    this.mark = `job-${runner.pid}-${runner.started}-${runner.boot.slice(0, 8)}.`;
  }

  /** As of the last look. */
  get isEmpty(): boolean {
    return this.startOf.size === 0;
  }

  adoptGroup(leader: number): void {
    this.groups.add(leader);
  }

  /** The pids that are alive. It remembers them, so that one whose parent dies later stays a member. */
  livePids(): number[] {
    const candidates = processTable.list().filter(({ started }) => started >= this.runner.started);
    const members = new Set(candidates.filter((entry) => this.recognises(entry)));
    // Iterating over a set also visits what is added meanwhile.
    for (const { pid } of members) {
      for (const entry of candidates) if (entry.parent === pid || entry.group === pid) members.add(entry);
    }
    this.startOf = new Map([...members].map(({ pid, started }) => [pid, started]));
    // The number of an empty group is free for anyone.
    const groups = [...members].map(({ group }) => group);
    this.groups = new Set(groups.filter((group) => this.groups.has(group) || this.startOf.has(group)));
    return [...this.startOf.keys()];
  }

  async end(): Promise<void> {
    const began = performance.now();
    const asked = new Set<number>();
    const signalAll = (): boolean => {
      const pids = this.livePids();
      for (const pid of pids) {
        if (performance.now() - began > GRACE_MS) kill(pid, 'SIGKILL');
        else if (!asked.has(pid)) askToEnd(pid);
        asked.add(pid);
      }
      return pids.length === 0;
    };
    // Most are gone in a moment, as a sandbox's first process is after every confined job.
    for (
      let waitMs = 1;
      !signalAll() && performance.now() - began < GIVE_UP_MS;
      waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)
    )
      await sleep(waitMs);
  }

  private recognises(entry: ProcessEntry): boolean {
    return (
      this.startOf.get(entry.pid) === entry.started ||
      this.groups.has(entry.group) ||
      entry.environment().includes(this.mark)
    );
  }
}
