// A job may use its worktree's `.git` as it likes, but nothing that it puts there may make a later git run a command.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isFile, readTextSync, resolveLinks } from '../../system/files.ts';
import { removeLinks } from './links.ts';

export interface GitSettings {
  /** The real path of a `.git`. */
  folder: string;
  /** Content by path in it. */
  files: Record<string, string>;
}

const KEPT = ['config', 'objects/info/alternates'];
const REMOVED = ['hooks', 'commondir', 'config.worktree', 'modules', 'rebase-merge', 'sequencer'];

export function readGitSettings(repository: string): GitSettings {
  const folder = path.join(resolveLinks(repository), '.git');
  const present = KEPT.filter((name) => isFile(path.join(folder, name)));
  return {
    folder,
    files: Object.fromEntries(present.map((name) => [name, readTextSync(path.join(folder, name))])),
  };
}

export function restoreGitSettings({ folder, files }: GitSettings): void {
  const parent = path.dirname(folder);
  if (resolveLinks(parent) !== parent || !lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) return;
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return rmSync(folder, { force: true });
  removeLinks(folder);
  for (const name of [...REMOVED, ...KEPT]) rmSync(path.join(folder, name), { recursive: true, force: true });
  mkdirSync(path.join(folder, 'hooks'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content, { flag: 'wx' });
  }
}
