import fs from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { lstatOf, removeDespiteModes } from '../../system/files.ts';
import { encodeNames } from '../../system/file-names.ts';
import { fromTreeName } from '../git/tree-format.ts';

/**
 * Leaves in the folder exactly these folders and files, whatever was there. What is right already stays, since making
 * and removing folders is among the dearest things that a small story does.
 */
export async function fillFolder(root: string, folders: string[], files: Map<string, Buffer>): Promise<void> {
  const wanted = new Set(['', ...[...folders, ...files.keys()].flatMap(parentsOf), ...folders]);
  for (const folder of [...wanted].sort()) {
    const target = path.join(root, folder);
    const status = lstatOf(target);
    if (!status?.isDirectory() || (status.mode & 0o700) !== 0o700) {
      if (status) await removeDespiteModes(target);
      fs.mkdirSync(target, { recursive: true });
    }
    for (const name of fs.readdirSync(encodeNames(target), 'latin1')) {
      const entry = path.posix.join(folder, fromTreeName(name));
      if (!wanted.has(entry) && !files.has(entry)) await remove(path.join(root, entry));
    }
  }
  for (const [name, content] of files) {
    const file = path.join(root, name);
    if (holds(file, content)) continue;
    await remove(file);
    fs.writeFileSync(file, content);
  }
}

/** A second name for the file could be used to change it later. */
function holds(file: string, content: Buffer): boolean {
  const status = lstatOf(file);
  const isOrdinary = status?.isFile() === true && status.nlink === 1 && (status.mode & 0o600) === 0o600;
  return isOrdinary && status.size === content.length && fs.readFileSync(file).equals(content);
}

async function remove(target: string): Promise<void> {
  const status = lstatOf(target);
  if (status?.isDirectory()) await removeDespiteModes(target);
  else if (status) fs.unlinkSync(encodeNames(target));
}
