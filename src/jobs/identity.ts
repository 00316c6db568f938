import { setTimeout as sleep } from 'node:timers/promises';
import { processTable } from './process-table.ts';

/** Names one process for ever, where a pid alone is used again. */
export interface Identity {
  pid: number;
  started: number;
  boot: string;
}

const POLL_MS = 20;
const KILL_WAIT_MS = 5000;

export function identify(pid: number | undefined): Identity | undefined {
  const entry = pid === undefined ? undefined : processTable.find(pid);
  return entry && { pid: entry.pid, started: entry.started, boot: processTable.boot() };
}

export function ownIdentity(): Identity {
  const identity = identify(process.pid);
  if (!identity) throw new Error('The list of processes cannot be read.');
  return identity;
}

export function isAlive(identity: Identity): boolean {
  return isSame(identity, identify(identity.pid));
}

export function isSame(one: Identity, other: Identity | undefined): boolean {
  return one.pid === other?.pid && one.started === other.started && one.boot === other.boot;
}

/** Asks the process to end, kills it after the grace, and waits until it is gone. */
export async function endProcess(identity: Identity, graceMs: number): Promise<void> {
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

async function diesWithin(identity: Identity, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (isAlive(identity)) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
