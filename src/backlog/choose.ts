import path from 'node:path';
import type { Settings } from '../domain/settings.ts';
import type { Backlog } from '../domain/story.ts';
import { DISK } from './file-tree.ts';
import { findBacklog } from './find.ts';
import { loadBacklog } from './load.ts';

/** What the command line says about the backlog. */
export interface Choice {
  dir: string;
  /** Relative to `dir`. */
  file?: string | undefined;
  format?: string | undefined;
  mayBeEmpty?: boolean | undefined;
}

/** The backlog that the command line names, or else the settings, or else the one that is nearest to `dir`. */
export async function loadChosenBacklog(
  root: string,
  { dir, file, format, mayBeEmpty }: Choice,
  settings: Pick<Settings, 'backlog' | 'format' | 'order'>,
): Promise<Backlog> {
  const configured = settings.backlog && path.resolve(root, settings.backlog);
  const named = file ? path.resolve(dir, file) : configured;
  // The configured format describes the configured file, not another one.
  const isAnother = configured !== undefined && named !== configured;
  return loadBacklog({
    root,
    file: named ? await fileAt(named) : path.join(root, await findBacklog(root, path.resolve(dir))),
    format: format ?? (isAnother ? undefined : settings.format),
    order: settings.order,
    mayBeEmpty,
  });
}

/** A folder stands for the one backlog in it. */
async function fileAt(place: string): Promise<string> {
  return (await DISK.isFolder(place)) ? path.join(place, await findBacklog(place)) : place;
}
