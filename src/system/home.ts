import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { messageOf } from '../domain/text.ts';
import { withLock } from './file-lock.ts';
import { createAtomically, listFolder, readJson, writeJson } from './files.ts';
import type { Project } from './home-layout.ts';

interface HomeRecord {
  /** The version of everything that is stored in the home. */
  format: number;
  hostId: string;
}

const FORMAT = 1;
const STICKY = 0o1000;

export function homePath(): string {
  return path.resolve(process.env.TIDEMILL_HOME || defaultHome());
}

/** Creates the home if need be, and refuses one that this version cannot use. */
export async function openHome(): Promise<string> {
  const home = homePath();
  await openRecord(home);
  return home;
}

/** Worktrees are on one machine, so its workers have queues that no other machine polls. */
export async function taskQueueOf(project: Project): Promise<string> {
  const { hostId } = await openRecord(project.home);
  return `tidemill-${hostId}-${path.basename(project.folder)}`;
}

export async function listProjectFolders(home: string): Promise<string[]> {
  const folder = path.join(home, 'projects');
  return (await listFolder(folder)).sort().map((name) => path.join(folder, name));
}

/** On macOS too it is the XDG state folder, since node-gyp and many scripts fail in a path with a space. */
function defaultHome(): string {
  const earlier = path.join(homedir(), 'Library', 'Application Support', 'tidemill');
  if (existsSync(earlier)) return earlier;
  return path.join(process.env.XDG_STATE_HOME || path.join(homedir(), '.local', 'state'), 'tidemill');
}

async function openRecord(home: string): Promise<HomeRecord> {
  const file = path.join(home, 'home.json');
  let record: Partial<HomeRecord> | undefined;
  try {
    await makePrivate(home);
    record = await readJson(file);
    if (!record) {
      await createAtomically(file, JSON.stringify(newRecord()));
      record = (await readJson(file)) ?? (await replaceTorn(file));
    }
  } catch (error) {
    throw new Refusal({
      cause: `Tidemill's home, ${home}, cannot be used: ${messageOf(error)}`,
      remedy: 'Set TIDEMILL_HOME to a folder of your own.',
    });
  }
  return checked(record, file);
}

/** With a new id, a live run is taken for another home's: the next `run` ends it, and goes on from its saved work. */
function replaceTorn(file: string): Promise<HomeRecord> {
  return withLock(`${file}.lock`, async () => {
    const record = (await readJson<HomeRecord>(file)) ?? newRecord();
    await writeJson(file, record);
    return record;
  });
}

function newRecord(): HomeRecord {
  return { format: FORMAT, hostId: randomBytes(4).toString('hex') };
}

async function makePrivate(home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const { mode } = await stat(home);
  const hasOtherUses = (mode & STICKY) !== 0 || home === homedir();
  if ((mode & 0o077) !== 0 && !hasOtherUses) await chmod(home, 0o700);
}

function checked(record: Partial<HomeRecord> | undefined, file: string): HomeRecord {
  const { format = 0, hostId } = record ?? {};
  if (format > FORMAT) {
    throw new Refusal({
      file,
      cause: `A newer Tidemill wrote this home, in format ${format}. This one reads format ${FORMAT}.`,
      remedy: 'Upgrade Tidemill, or set TIDEMILL_HOME to another folder.',
    });
  }
  if (format === FORMAT && hostId) return { format, hostId };
  throw new Refusal({
    file,
    cause: 'This file is damaged.',
    remedy: 'Delete it; Tidemill writes a new one.',
  });
}
