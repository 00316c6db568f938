// The reports and screenshots that checks have left.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { isFile, isWithin, resolveLinks } from '../../system/files.ts';
import { type Project, runsFolder } from '../../system/home-layout.ts';
import type { Artefact } from './types.ts';

const FOLDER = '/artefacts/';
/** SVG is left out, since it can hold script. */
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};

export interface ArtefactContent {
  bytes: Buffer;
  /** Never a type that a browser runs. */
  type: string;
}

export function artefactOf(project: Project, file: string): Artefact {
  const id = path.relative(runsFolder(project), file);
  return { id, name: id.slice(id.indexOf(FOLDER) + FOLDER.length), isImage: imageTypeOf(id) !== undefined };
}

export async function readArtefact(project: Project, id: string): Promise<ArtefactContent> {
  const folder = resolveLinks(runsFolder(project));
  const named = path.join(folder, id);
  const file = isFile(named) ? resolveLinks(named) : '';
  if (!isWithin(folder, file) || !file.slice(folder.length).includes(FOLDER))
    throw new Refusal({
      cause: 'There is no such artefact.',
      remedy: '`tidemill clean` may have removed it.',
    });
  const bytes = await readFile(file);
  const other = bytes.includes(0) ? 'application/octet-stream' : 'text/plain; charset=utf-8';
  return { bytes, type: imageTypeOf(file) ?? other };
}

function imageTypeOf(file: string): string | undefined {
  return IMAGE_TYPES[path.extname(file).toLowerCase()];
}
