import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, readText, removeFolder, writeAtomically } from '../../system/files.ts';
import { readConfig, renderConfig } from './config.ts';
import { boundToGitDir } from './filters.ts';
import { git, GitError, gitList, type GitOptions, inGitDir, withObjectsOf } from './git.ts';
import { commonDirOf } from './user-checkout.ts';

/** The two repositories, and how to run git in each. */
export interface Clone {
  root: string;
  /** What all of the user's worktrees share. */
  userGitDir: string;
  gitDir: string;
  inUser: GitOptions;
  inClone: GitOptions;
  /** In the clone, but able to read the user's objects too. */
  inBoth: GitOptions;
}

const DRAFT = 'clone.draft-';

// Commits that no ref holds yet must outlive a `git gc` that an agent runs.
const OWN_SETTINGS = { 'gc.auto': '0', 'gc.pruneExpire': 'never', 'maintenance.auto': 'false' };

// By default git does not flush new objects and refs, and those in the user's repository are the lasting record.
const FLUSHED = { GIT_CONFIG_PARAMETERS: "'core.fsync=committed,reference' 'core.fsyncMethod=batch'" };

/** The file, inside the clone, that its configuration includes. */
const USER_SETTINGS = 'user.config';

const COPIED_SETTINGS =
  /^(filter\.|lfs\.|diff\..+\.textconv$|merge\..+\.|merge\.renormalize$|user\.(name|email)$|core\.(autocrlf|eol|symlinks|filemode|attributesfile|excludesfile)$)/;

export async function openClone(root: string, folder: string): Promise<Clone> {
  const userGitDir = await commonDirOf(root);
  const clone = cloneAt(root, userGitDir, path.resolve(folder, 'clone.git'));
  // The settings name the user's git folder, which may have moved.
  await (existsSync(clone.gitDir) ? copySettings(clone) : create(clone));
  return clone;
}

/** Makes the clone treat files as the user's repository does, and share its LFS storage. */
export async function copySettings({ userGitDir, gitDir, inUser }: Clone): Promise<void> {
  const [listed, checkoutGitDir] = await Promise.all([
    readConfig(inUser, ['--list']),
    git(['rev-parse', '--absolute-git-dir'], inUser),
  ]);
  const settings = new Map(listed.filter(([key]) => COPIED_SETTINGS.test(key)));
  settings.set('lfs.storage', path.resolve(userGitDir, settings.get('lfs.storage') ?? 'lfs'));
  const bound = [...settings].map((setting) => boundToGitDir(setting, checkoutGitDir));
  await writeAtomically(path.join(gitDir, USER_SETTINGS), renderConfig(bound));

  for (const name of ['info/attributes', 'info/exclude']) {
    const text = await readText(path.join(userGitDir, name));
    if (text === undefined) await rm(path.join(gitDir, name), { force: true });
    else await writeAtomically(path.join(gitDir, name), text);
  }
}

function cloneAt(root: string, userGitDir: string, gitDir: string): Clone {
  const inClone = inGitDir(gitDir);
  const inBoth = withObjectsOf(userGitDir, inClone);
  return { root, userGitDir, gitDir, inUser: { cwd: root, env: FLUSHED }, inClone, inBoth };
}

/** Makes a clone under another name, and removes whatever `use` leaves of it. */
export async function withNewClone(clone: Clone, use: (draft: Clone) => Promise<void>): Promise<void> {
  const draft = cloneAt(
    clone.root,
    clone.userGitDir,
    path.join(path.dirname(clone.gitDir), DRAFT + randomUUID()),
  );
  try {
    await mkdir(draft.gitDir, { recursive: true });
    await fill(draft);
    await use(draft);
  } finally {
    await removeFolder(draft.gitDir);
  }
}

/** It is there whole or not at all. */
async function create(clone: Clone): Promise<void> {
  const folder = path.dirname(clone.gitDir);
  await withNewClone(clone, (draft) => rename(draft.gitDir, clone.gitDir)).catch((error: unknown) => {
    if (!existsSync(clone.gitDir)) throw error;
  });
  const drafts = (await listFolder(folder)).filter((name) => name.startsWith(DRAFT));
  await Promise.allSettled(drafts.map((name) => removeFolder(path.join(folder, name))));
}

async function fill(draft: Clone): Promise<void> {
  const { gitDir, inUser, inClone } = draft;
  if (!(await cloneLocally(draft))) {
    // It gets its commits when they are asked for.
    const format = await git(['rev-parse', '--show-object-format'], inUser);
    await git(['init', '--bare', '--template=', `--object-format=${format}`, gitDir], inUser);
  }
  for (const [key, value] of Object.entries({ ...OWN_SETTINGS, 'include.path': USER_SETTINGS }))
    await git(['config', key, value], inClone);
  await copySettings(draft);
}

/** Links the files of the user's objects, and gives whether that could be done. */
async function cloneLocally({ userGitDir, gitDir, inUser, inClone }: Clone): Promise<boolean> {
  // Git makes no local clone of a shallow repository, and no other kind of one that is also partial.
  if (existsSync(path.join(userGitDir, 'shallow'))) return false;
  try {
    await git(['clone', '--bare', '--template=', '--', userGitDir, gitDir], inUser);
  } catch (error) {
    // After a large commit, `git gc` packs and removes those files in the background.
    if (error instanceof GitError && /failed to (copy file|stat|start iterator|iterate)/.test(error.message))
      return false;
    throw error;
  }
  for (const remote of await gitList(['remote'], inClone))
    await git(['config', '--remove-section', `remote.${remote}`], inClone);
  return true;
}
