// A confined agent keeps each session with its worktree, where no other session and none of the user's tools sees it.
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import path from 'node:path';
import type { AgentSettings } from '../domain/settings.ts';
import { digest, resolveLinks } from '../system/files.ts';
import { adapterOf } from './adapters/index.ts';
import type { AgentCall } from './call-types.ts';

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

/** Copies a session's transcript to where the user's own CLI looks for it. Tells whether that can now reopen it. */
export function handOverSession(agent: AgentSettings, store: string, id: string): boolean {
  const kept = linkOf(store, id);
  if (!existsSync(kept)) return true;
  const transcripts = (adapterOf(agent).needs?.(process.env).sessions ?? []).flatMap((folder, index) =>
    filesBelow(path.join(kept, String(index)))
      .filter((file) => file.endsWith(`${id}.jsonl`))
      .map((file) => ({ from: path.join(kept, String(index), file), to: path.join(folder, file) })),
  );
  for (const { from, to } of transcripts.filter((each) => !existsSync(each.to))) {
    mkdirSync(path.dirname(to), { recursive: true });
    copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
  return transcripts.length > 0;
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
