import path from 'node:path';
import { readJson, writeJson } from '../home/files.ts';
import type { Checkout } from './checkout.ts';
import type { Place } from './place.ts';

/** What a worktree holds. Only the holder of its lease changes this. */
export interface State {
  /** The last prepare, if it finished. `request` names who asked for which commit. */
  prepared?: { id: string; request: string };
  /** The repository's own checkout, then those of its submodules. */
  checkouts: Checkout[];
  /** The set-up commands that have succeeded here. */
  steps: Step[];
  /** The set-up command that is running, or that failed. It has no request once it is abandoned. */
  pending?: { request?: string; id: string; folder: string; plan: Plan };
  /** What `copy` and `setup` made. A path that ends in a slash stands for all that the folder holds. */
  made: string[];
  copies?: Copies;
  /** The commands that are owed when the worktree is given up. */
  teardown?: { id: string; commands: string[]; base: string; boot: string };
}

export interface Step {
  /** Of the command and its inputs. */
  fingerprint: string;
  /** Holds its jobs. */
  folder: string;
  /** Its job, if that left processes running. */
  serving?: string;
}

/** What a prepare has left to do once the files are in place. */
export interface Plan extends Omit<Copies, 'editedBySetup'> {
  fingerprints: string[];
  runsSetup: boolean;
  copied: string[];
}

export interface Copies {
  /** The digest of the originals. */
  content: string;
  /** Tells whether anything has touched the copies since set-up. */
  stamp: string;
  editedBySetup: boolean;
}

export async function readState(place: Place): Promise<State> {
  return (await readJson<State>(stateFile(place))) ?? { checkouts: [], steps: [], made: [] };
}

export function saveState(place: Place, state: State): Promise<void> {
  return writeJson(stateFile(place), state);
}

export function setupFolder(place: Place): string {
  return path.join(place.records, 'setup');
}

function stateFile(place: Place): string {
  return path.join(place.records, 'state.json');
}
