// A job sees only what is mounted for it, each thing at the path that it has on the machine.
import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { isWithin, resolveLinks } from '../../system/files.ts';
import type { Mount } from './types.ts';

/** The kernel's own limit. */
const MOST_LINKS = 40;

/** Gives the mounts at real paths, outermost first, with the links that lead to them and none that is needless. */
export function arrangeMounts(wanted: Mount[]): Mount[] {
  const writable = wanted.filter(({ kind }) => kind === 'write').map((mount) => resolveLinks(mount.path));
  const byPath = new Map<string, Mount>();
  for (const mount of wanted) {
    const { real, links } = follow(mount.path);
    // A job could have made such a link, to have anything at all mounted for the next.
    if (mount.kind !== 'hidden' && links.some((link) => writable.some((each) => isWithin(each, link.path))))
      continue;
    if (mount.kind !== 'private' && !existsSync(real)) continue;
    if (mount.kind === 'hidden' && byPath.get(real)?.kind === 'private') continue;
    if (mount.kind !== 'hidden') for (const link of links) byPath.set(link.path, link);
    byPath.set(real, { ...mount, path: real });
  }
  const arranged: Mount[] = [];
  for (const mount of [...byPath.values()].sort((a, b) => a.path.length - b.path.length))
    if (isNeeded(mount, mountAround(arranged, mount.path))) arranged.push(mount);
  return arranged;
}

/** The innermost mount that holds the path, or is at it. */
export function mountAround(mounts: Mount[], file: string): Mount | undefined {
  return mounts.findLast((mount) => mount.kind !== 'link' && isWithin(mount.path, file));
}

/** Whether the job sees there what the machine has. */
export function showsMachine(mount: Mount | undefined): boolean {
  return mount?.kind === 'read' || mount?.kind === 'write';
}

/** A socket answers on a read-only mount too, so each is hidden unless the user has named that very socket. */
export function withoutSockets(mounts: Mount[], except: { named: string[]; worktree: string }): Mount[] {
  const [named, worktree] = [except.named.map(resolveLinks), resolveLinks(except.worktree)];
  const sockets = boundSockets().filter(
    (socket) =>
      showsMachine(mountAround(mounts, socket)) && !named.includes(socket) && !isWithin(worktree, socket),
  );
  const present = sockets.filter((socket) => lstatSync(socket, { throwIfNoEntry: false })?.isSocket());
  return [...mounts, ...present.map((socket): Mount => ({ kind: 'hidden', path: socket }))];
}

function isNeeded(mount: Mount, outer: Mount | undefined): boolean {
  switch (mount.kind) {
    case 'read':
    case 'write':
      return outer?.kind !== mount.kind;
    case 'hidden':
      // In a private folder too, where a job could otherwise leave files above its worktree.
      return outer !== undefined && outer.kind !== 'hidden';
    case 'link':
      return !showsMachine(outer);
    case 'private':
      // Its mount point would have to be made in a folder of the user's.
      return !showsMachine(outer) || existsSync(mount.path);
  }
}

function follow(file: string): { real: string; links: Mount[] } {
  const links: Mount[] = [];
  const rest = file.split(path.sep);
  let real: string = path.sep;
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    const next = path.join(real, name);
    const target = links.length < MOST_LINKS ? linkTarget(next) : undefined;
    if (target === undefined) real = next;
    else {
      links.push({ kind: 'link', path: next, target });
      rest.unshift(...target.split(path.sep));
      if (path.isAbsolute(target)) real = path.sep;
    }
  }
  return { real, links };
}

function linkTarget(file: string): string | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(file) : undefined;
  } catch {
    return undefined;
  }
}

function boundSockets(): string[] {
  if (process.platform !== 'linux') return [];
  const paths = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*/g));
  return [...paths].filter((socket) => existsSync(socket)).map(resolveLinks);
}
