// Fills the folders that a job has in the place of the user's.
import { lstatSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { digest } from '../../system/files.ts';
import { mountAround, showsMachine } from './mounts.ts';
import type { Mount } from './types.ts';

/** Where a path of the job's really is, if it is in a private folder. */
export function placeOf(mounts: Mount[], file: string): string | undefined {
  const mount = mountAround(mounts, file);
  return mount?.kind === 'private' ? path.join(mount.source, path.relative(mount.path, file)) : undefined;
}

export function makePrivateFolders(mounts: Mount[]): void {
  for (const [index, mount] of mounts.entries()) {
    if (mount.kind === 'private') mkdirSync(mount.source, { recursive: true, mode: 0o700 });
    const outer = mounts.slice(0, index);
    const isFolder =
      mount.kind === 'private' || (mount.kind !== 'link' && statSync(mount.path).isDirectory());
    const place = clearWayTo(
      outer,
      mount.path,
      isFolder ? 'folder' : mount.kind === 'link' ? 'nothing' : 'file',
    );
    if (place && mount.kind === 'link') symlinkSync(mount.target, place);
  }
}

/** Gives further mounts, for the copies whose paths lie in no private folder. They are kept in `folder`. */
export function writeCopies(mounts: Mount[], copies: Record<string, string>, folder: string): Mount[] {
  return Object.entries(copies).flatMap(([file, content]): Mount[] => {
    if (showsMachine(mountAround(mounts, file))) return [];
    const place = clearWayTo(mounts, file, 'nothing');
    const source = place ?? path.join(folder, digest(file));
    writeFileSync(source, content, { flag: 'wx', mode: 0o600 });
    return place ? [] : [{ kind: 'private', path: file, source }];
  });
}

/** An earlier job may have left a link on the way, which would lead whoever writes there out of the folder. */
function clearWayTo(
  mounts: Mount[],
  file: string,
  wanted: 'folder' | 'file' | 'nothing',
): string | undefined {
  const mount = mountAround(mounts, file);
  if (mount?.kind !== 'private') return undefined;
  const names = path.relative(mount.path, file).split(path.sep);
  let place = mount.source;
  for (const [index, name] of names.entries()) {
    place = path.join(place, name);
    const kind = index < names.length - 1 ? 'folder' : wanted;
    const found = lstatSync(place, { throwIfNoEntry: false });
    if (kind === 'folder' ? found?.isDirectory() : kind === 'file' && found?.isFile()) continue;
    if (found) rmSync(place, { recursive: true });
    if (kind === 'folder') mkdirSync(place);
  }
  return place;
}
