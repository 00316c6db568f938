import { pollUntil } from './poll.ts';
import { processTable } from './process-table.ts';

/** Names one process for ever, where a pid alone is used again. */
export interface ProcessIdentity {
  pid: number;
  started: number;
  boot: string;
}

const KILL_WAIT_MS = 5000;

export function identify(pid: number | undefined): ProcessIdentity | undefined {
  const entry = pid === undefined ? undefined : processTable.find(pid);
  return entry && { pid: entry.pid, started: entry.started, boot: processTable.boot() };
}

export function ownIdentity(): ProcessIdentity {
  const identity = identify(process.pid);
  if (!identity) throw new Error('The list of processes cannot be read.');
  return identity;
}

export function isAlive(identity: ProcessIdentity): boolean {
  return isSame(identity, identify(identity.pid));
}

export function isSame(one: ProcessIdentity, other: ProcessIdentity | undefined): boolean {
  return one.pid === other?.pid && one.started === other.started && one.boot === other.boot;
}

/** Changes with a reboot. Not every system has an id for that, but its first process has a start time. */
export function thisBoot(): string {
  return `${processTable.boot()} ${identify(1)?.started ?? ''}`;
}

/** Asks the process to end, kills it after the grace, and waits until it is gone. */
export async function endProcess(identity: ProcessIdentity, graceMs: number): Promise<void> {
  if (!isAlive(identity)) return;
  askToEnd(identity.pid);
  if (await diesWithin(identity, graceMs)) return;
  kill(identity.pid, 'SIGKILL');
  await diesWithin(identity, KILL_WAIT_MS);
}

export function askToEnd(pid: number): void {
  kill(pid, 'SIGTERM');
  // A stopped process handles no signal until it goes on.
  kill(pid, 'SIGCONT');
}

export function kill(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It is gone already, or has become another user's.
  }
}

function diesWithin(identity: ProcessIdentity, withinMs: number): Promise<boolean | undefined> {
  return pollUntil(() => !isAlive(identity), { everyMs: 20, withinMs });
}
