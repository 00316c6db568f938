// `tidemill backlog` must be quick and must work with broken settings, so it does not validate them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import type { Order } from '../domain/story.ts';
import { readTextFile } from './source.ts';
import { type Node, textIn } from './syntax/tree.ts';

export interface Preferences {
  /** The nearest repository's top, or else the folder itself. */
  root: string;
  backlog: string | undefined;
  format: string | undefined;
  order: Order | undefined;
  waveSize: number;
}

const SETTINGS_FILE = 'tidemill.yaml';
const ORDERS: Order[] = ['file', 'any', 'infer'];
const USUAL_WAVE_SIZE = 8;

/** What tidemill.yaml says about the backlog, as far as it can be read. */
export async function preferencesAt(dir: string): Promise<Preferences> {
  const root = repositoryAround(path.resolve(dir)) ?? path.resolve(dir);
  const settings = await readSettings(path.join(root, SETTINGS_FILE));
  const waveSize = Number(textIn(settings, 'waveSize'));
  return {
    root,
    backlog: textIn(settings, 'backlog') || undefined,
    format: textIn(settings, 'format') || undefined,
    order: ORDERS.find((order) => order === textIn(settings, 'order').toLowerCase()),
    waveSize: Number.isInteger(waveSize) && waveSize > 0 ? waveSize : USUAL_WAVE_SIZE,
  };
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return folder === path.dirname(folder) ? undefined : repositoryAround(path.dirname(folder));
}

async function readSettings(file: string): Promise<Node | undefined> {
  try {
    const text = await readTextFile(file, SETTINGS_FILE);
    // Loading the parser takes as long as all the rest, and most settings say nothing on the subject.
    if (!/backlog|format|order|wave.?size/i.test(text.replace(/^[ \t]*#.*/gm, ''))) return undefined;
    return (await import('./syntax/yaml.ts')).parseYaml(text, SETTINGS_FILE);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
