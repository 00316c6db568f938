import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** Its session where the system tells it, or else its process group. Either is named after its leader. */
  group: number;
  /** In the system's own unit. */
  started: number;
  /** `NAME=value` pairs with some separator, or nothing for another user's process. */
  environment(): string;
}

/** The processes that are alive. A zombie is not. */
export interface ProcessTable {
  /** Tells start times of different boots apart. */
  boot(): string;
  find(pid: number): ProcessEntry | undefined;
  list(): ProcessEntry[];
}

export const procTable: ProcessTable = {
  boot: () => readProc('sys/kernel/random/boot_id').trim(),
  find: findInProc,
  list: listProc,
};

export const psTable: ProcessTable = {
  // Its start times are dates.
  boot: () => '',
  find: (pid) => ps(['-p', String(pid)])[0],
  // With no dash, `e` adds the environment on macOS too, where `-e` means every process.
  list: () => ps(['axeww']),
};

export const processTable = process.platform === 'linux' ? procTable : psTable;

// Positions in /proc/PID/stat, counted from the field after the program's name.
const STAT = { state: 0, parent: 1, session: 3, started: 19, environmentStart: 47, environmentEnd: 48 };
const MAX_LISTINGS = 5;
const MAX_EXEC_WAITS = 40;
const EXEC_WAIT_MS = 5;

function listProc(): ProcessEntry[] {
  const seen = new Map<string, ProcessEntry | undefined>();
  // A process can fork and exit between the listing and our reading of it, so list until nothing is new.
  for (let listing = 0; listing < MAX_LISTINGS; listing++) {
    const fresh = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && !seen.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) seen.set(name, findInProc(Number(name)));
  }
  return [...seen.values()].filter((entry) => entry !== undefined);
}

function findInProc(pid: number): ProcessEntry | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  return {
    pid,
    parent: Number(stat[STAT.parent]),
    group: Number(stat[STAT.session]),
    started: Number(stat[STAT.started]),
    environment: () => readEnvironment(pid),
  };
}

function readStat(pid: number): string[] | undefined {
  const text = readProc(`${pid}/stat`);
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return text && !/[ZX]/.test(fields[STAT.state] ?? '') ? fields : undefined;
}

/** In the middle of `exec` a process shows no environment, and that is just when a daemon detaches. */
function readEnvironment(pid: number): string {
  for (let wait = 0; wait < MAX_EXEC_WAITS; wait++) {
    try {
      const text = readFileSync(`/proc/${pid}/environ`, 'latin1');
      if (text || hasNoEnvironment(pid)) return text;
    } catch {
      break;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, EXEC_WAIT_MS);
  }
  return '';
}

function hasNoEnvironment(pid: number): boolean {
  const stat = readStat(pid);
  const isGoneOrKernel = !stat || stat[STAT.session] === '0';
  if (isGoneOrKernel) return true;
  return stat[STAT.environmentEnd] !== '0' && stat[STAT.environmentEnd] === stat[STAT.environmentStart];
}

function readProc(file: string): string {
  try {
    // Node reads UTF-8 in one native call, and any other encoding through buffers of 64 kB.
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const PS_ROW = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +\w+ (\w+ +\d+ [\d:]+ \d+) (.*)$/gm;

function ps(selection: string[]): ProcessEntry[] {
  const args = [...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const options = { env, encoding: 'latin1', maxBuffer: Infinity } as const;
  const { stdout, error, signal } = spawnSync('/bin/ps', args, options);
  if (error) throw error;
  // A Ctrl-C reaches it too. To take its silence for an answer would make every process seem gone.
  if (signal === 'SIGINT') return ps(selection);
  if (signal) throw new Error(`ps was ended by ${signal}.`);
  return [...stdout.matchAll(PS_ROW)].map(([, pid, parent, group, date = '', command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started: Date.parse(`${date} UTC`),
    environment: () => command,
  }));
}
