// Lets a new worktree copy the packages that another has installed. Tidemill cannot see what a command does outside its
// worktree, such as making a database or a virtualenv under the worktree's name, so only plain installs are shared.
import { execa } from 'execa';
import { randomUUID } from 'node:crypto';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { parentsOf } from '../../domain/path-patterns.ts';
import { SETTINGS_FILE } from '../../domain/settings.ts';
import { digest, isFolder, lstatOf, readJson, removeDespiteModes, writeJson } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { thisBoot } from '../../system/process-identity.ts';
import { differencesInAll } from './differences.ts';
import { variablesOf } from './locations.ts';
import type { SetupPlan, WorktreeState } from './state.ts';
import type { LeasedWorktree, PrepareRequest } from './types.ts';
import { leftoversAmong } from './untracked-files.ts';

type InstallRequest = PrepareRequest & { plan: SetupPlan };

interface SharedInstall {
  id: string;
  key: string;
  /** What the command made, by its path in a worktree. Each is stored under its position in this list. */
  entries: string[];
}

const PLAIN_INSTALL = /^(npm (ci|install)|yarn( install)?|(pnpm|bun) install)( --?[a-z][\w=-]*)*$/;

/** Puts the result of the first set-up command into a worktree that has no set-up, and gives whether it could. */
export async function takeSharedInstall(worktree: LeasedWorktree, request: InstallRequest): Promise<boolean> {
  const key = keyOf(worktree, request.plan);
  if (key === undefined) return false;
  const store = storeIn(worktree.folder);
  // It may be the very thing that is broken.
  if (request.setUpAgain) await withMutex(store, () => removeSharedInstall(worktree.folder));
  const shared = await readJson<SharedInstall>(recordIn(store));
  if (shared?.key !== key || !shared.entries.every((entry) => isVacantPath(worktree.path, entry)))
    return false;
  const draft = path.join(worktree.records, 'install');
  await removeDespiteModes(draft);
  const isWhole =
    (await copyWhole(store, draft)) && (await readJson<SharedInstall>(recordIn(store)))?.id === shared.id;
  if (isWhole)
    for (const [position, entry] of shared.entries.entries())
      await rename(path.join(draft, String(position)), path.join(worktree.path, entry));
  await removeDespiteModes(draft);
  return isWhole;
}

/**
 * Keeps a copy of what the first set-up command has just made from scratch. Only a checks' worktree gives one, and only
 * on a commit without unlanded work, so no agent has had a hand in it.
 */
export async function shareInstall(
  worktree: LeasedWorktree,
  { checkouts }: WorktreeState,
  { commit, base, plan }: InstallRequest,
): Promise<void> {
  const key = keyOf(worktree, plan);
  if (key === undefined || worktree.pool !== 'check' || commit !== base) return;
  const { untracked } = await differencesInAll(checkouts);
  const entries = await leftoversAmong(worktree.path, untracked, plan.copied);
  if (entries.length === 0 || (await isTiedToWorktree(worktree, commit, entries))) return;
  const store = storeIn(worktree.folder);
  await withMutex(store, async () => {
    await removeSharedInstall(worktree.folder);
    await mkdir(store, { recursive: true });
    for (const [position, entry] of entries.entries())
      if (!(await copyWhole(path.join(worktree.path, entry), path.join(store, String(position))))) return;
    await writeJson(recordIn(store), { key, entries, id: randomUUID() });
  });
}

/** Its record goes first, by which whoever is copying it can tell. */
export async function removeSharedInstall(folder: string): Promise<void> {
  await removeDespiteModes(recordIn(storeIn(folder)));
  await removeDespiteModes(storeIn(folder));
}

/** A confined install also fills caches that are its worktree's own. A power cut may have emptied an earlier boot's files. */
function keyOf(
  { settings, environment }: LeasedWorktree,
  { fingerprints, content }: SetupPlan,
): string | undefined {
  if (settings.sandbox || !PLAIN_INSTALL.test(settings.setup[0]?.run.trim() ?? '')) return undefined;
  return digest(JSON.stringify([fingerprints[0], content, environment, thisBoot()]));
}

/** Whether the files name this worktree, or the project's install scripts could have used its slot or its ports. */
async function isTiedToWorktree(
  worktree: LeasedWorktree,
  commit: string,
  entries: string[],
): Promise<boolean> {
  const users = await worktree.repository.commits.search(commit, Object.keys(variablesOf(worktree)));
  if ([...users.keys()].some((file) => file !== SETTINGS_FILE)) return true;
  const name = path.relative(worktree.folder, worktree.path);
  const paths = entries.map((entry) => `./${entry}`);
  const run = execa({ cwd: worktree.path, reject: false });
  const links = await run('find', [...paths, '-type', 'l', '-lname', `*${name}*`]);
  if (links.failed || links.stdout !== '') return true;
  return (await run('grep', ['-rqF', name, ...paths])).exitCode !== 1;
}

/** Nothing is there yet, and no link leads to it. */
function isVacantPath(root: string, entry: string): boolean {
  return (
    parentsOf(entry).every((parent) => isFolder(path.join(root, parent))) && !lstatOf(path.join(root, entry))
  );
}

/** Never with hard links, through which one worktree could change another. */
async function copyWhole(from: string, to: string): Promise<boolean> {
  return !(await execa('cp', ['-RPp', from, to], { reject: false })).failed;
}

function storeIn(folder: string): string {
  return path.join(folder, 'shared-install');
}

function recordIn(store: string): string {
  return path.join(store, 'install.json');
}
