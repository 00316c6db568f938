// A confined agent keeps each session with its worktree, where no other session and none of the user's tools sees it.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { AgentSettings } from '../domain/settings.ts';
import { digest, readTextSync, resolveLinks } from '../system/files.ts';
import { adapterOf } from './adapters/index.ts';
import type { AgentCall } from './call-types.ts';
import { reopeningCommand } from './describe-abilities.ts';

/** Where the call keeps what its CLI writes to each of these folders. */
export function sessionFoldersOf(call: AgentCall, folders: string[]): Record<string, string> {
  return Object.fromEntries(
    folders.map((folder, index) => [folder, path.join(folderOf(call), String(index))]),
  );
}

/** Lets a later call find the session by its id, which is known only once the CLI has named it. */
export function keepSessionAs(call: AgentCall, id: string): void {
  const [folder, link] = [folderOf(call), linkOf(call.access.store, id)];
  if (!existsSync(folder)) return;
  rmSync(link, { force: true });
  symlinkSync(path.basename(folder), link);
}

/** Copies a session's transcript to where the user's own CLI looks for it. Gives the command that reopens it, if one can. */
export function handOverSession(
  agent: AgentSettings,
  { store, isConfined }: { store: string; isConfined: boolean },
  id: string,
): string[] | undefined {
  const kept = linkOf(store, id);
  if (!isConfined && !existsSync(kept)) return reopeningCommand(agent, id, false);
  const folders = adapterOf(agent).needs?.(process.env).sessions ?? [];
  const transcriptsIn = (root: string): string[] =>
    filesBelow(root).filter((file) => file.endsWith(`${id}.jsonl`));
  for (const [index, folder] of folders.entries()) {
    const root = path.join(kept, String(index));
    for (const file of transcriptsIn(root)) bringUpToDate(path.join(folder, file), path.join(root, file));
  }
  const isFound = folders.some((folder) => transcriptsIn(resolveLinks(folder)).length > 0);
  return isFound ? reopeningCommand(agent, id, true) : undefined;
}

/** A transcript only grows, so one that differs from the start of the kept one holds the person's own turns. */
function bringUpToDate(transcript: string, kept: string): void {
  const content = readTextSync(kept);
  if (existsSync(transcript) && !content.startsWith(readTextSync(transcript))) return;
  mkdirSync(path.dirname(transcript), { recursive: true });
  writeFileSync(transcript, content, { mode: 0o600 });
}

function folderOf({ access: { store }, session, folder }: AgentCall): string {
  const earlier = session && linkOf(store, session.id);
  return earlier && existsSync(earlier)
    ? resolveLinks(earlier)
    : path.join(store, 'sessions', digest(folder));
}

function linkOf(store: string, id: string): string {
  return path.join(store, 'sessions', `id-${digest(id)}`);
}

/** It follows no link. */
function filesBelow(root: string, folder = ''): string[] {
  if (!lstatSync(path.join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? path.join(folder, entry.name) : filesBelow(root, path.join(folder, entry.name)),
  );
}
