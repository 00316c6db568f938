import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isFolder, listFolder, readText, writeAtomically } from '../../system/files.ts';
import type { Clone } from '../git/clone.ts';
import { type ConfigEntry, readConfig, renderConfig } from '../git/config.ts';
import { unbound } from '../git/filters.ts';
import { git, inGitDir } from '../git/git.ts';
import type { Checkout } from './checkout.ts';
import { fillFolder } from './fill-folder.ts';

/** What a worktree's `.git` takes over from the clone. */
export interface CloneFacts {
  config: ConfigEntry[];
  /** The content of other files, by their path in `.git`. */
  files: Record<string, string | Buffer>;
}

const AFFECTS_FILES =
  /^(filter|lfs|diff|merge)\.|^core\.(autocrlf|eol|safecrlf|symlinks|filemode|ignorecase|precomposeunicode|attributesfile|excludesfile)$|^extensions\.objectformat$/;

const URL_CREDENTIALS = /(?<=https?:\/\/)[^/\s]*@/g;

const GIT_CRYPT_KEYS = 'git-crypt/keys';

const OWN_FOLDERS = ['objects/info', 'refs/heads', 'refs/tags', 'info', 'hooks'];

const OWN_CONFIG: ConfigEntry[] = [
  ['core.repositoryformatversion', '1'],
  ['core.bare', 'false'],
  ['core.fsmonitor', 'false'],
  // The reflogs tell which commits an agent has made.
  ['core.logallrefupdates', 'true'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['user.name', 'Tidemill'],
  ['user.email', 'tidemill@localhost'],
  ['commit.gpgsign', 'false'],
  // Every address starts with the empty string, so a push fails wherever it is aimed, and says why.
  ['url.tidemill-allows-no-push://.pushinsteadof', ''],
];

/**
 * Gives the checkout a new, small repository that borrows the clone's objects. A linked worktree would share
 * its stash, config and branches with the others. Tidemill never runs git in this one.
 */
export async function writeOwnGit(checkout: Checkout, facts: CloneFacts, more: ConfigEntry[]): Promise<void> {
  const folder = path.join(checkout.path, '.git');
  const files = {
    ...facts.files,
    HEAD: `${checkout.commit}\n`,
    config: renderConfig([...OWN_CONFIG, ...facts.config, ...more].map(withoutUrlCredentials)),
    'objects/info/alternates': `${path.join(checkout.gitDir, 'objects')}\n`,
    shallow: await readText(path.join(checkout.gitDir, 'shallow')),
  };
  const contents = Object.entries(files).flatMap(([name, content]) =>
    content ? [[name, Buffer.from(content)] as const] : [],
  );
  await fillFolder(folder, OWN_FOLDERS, new Map(contents));
  // git trusts an entry by comparing its time with the index's own.
  cpSync(checkout.index, path.join(folder, 'index'), { preserveTimestamps: true });
}

/** A submodule's URL may have the token of its parent's remote, and LFS keeps URLs in its keys too. */
function withoutUrlCredentials([key, value]: ConfigEntry): ConfigEntry {
  return [key.replace(URL_CREDENTIALS, ''), value.replace(URL_CREDENTIALS, '')];
}

/** A confined git cannot see the user's git folder, so its filters use the worktree's. git-crypt needs its keys there. */
export async function forSandbox({ config, files }: CloneFacts, { userGitDir }: Clone): Promise<CloneFacts> {
  const keys = (await listFolder(path.join(userGitDir, GIT_CRYPT_KEYS))).map((name) =>
    path.join(GIT_CRYPT_KEYS, name),
  );
  return {
    config: [
      ...config.filter(([key]) => !key.startsWith('lfs.')).map(unbound),
      ['lfs.skipdownloaderrors', 'true'],
    ],
    files: {
      ...files,
      ...Object.fromEntries(keys.map((key) => [key, readFileSync(path.join(userGitDir, key))])),
    },
  };
}

/** Keeps these paths of the worktree out of `git status`, and out of an agent's `git add`. */
export async function hideFromGit(checkout: Checkout, facts: CloneFacts, paths: string[]): Promise<void> {
  const patterns = paths
    .filter((file) => file.startsWith(checkout.prefix))
    .map((file) => file.slice(checkout.prefix.length))
    // What an agent adds to a folder that is known file by file is work.
    .filter((file) => file.endsWith('/') || !isFolder(path.join(checkout.path, file)))
    .map((file) => `/${file.replace(/[\\*?[ ]/g, '\\$&')}\n`);
  if (patterns.length === 0) return;
  const file = path.join(checkout.path, '.git', 'info', 'exclude');
  await writeAtomically(file, `${facts.files['info/exclude']?.toString() ?? ''}\n${patterns.join('')}`);
}

export async function readCloneFacts(gitDir: string): Promise<CloneFacts> {
  const [config, tags, exclude = '', attributes = ''] = await Promise.all([
    readConfig(inGitDir(gitDir), ['--local', '--includes', '--list']),
    git(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags'], inGitDir(gitDir)),
    readText(path.join(gitDir, 'info', 'exclude')),
    readText(path.join(gitDir, 'info', 'attributes')),
  ]);
  return {
    config: config.filter(([key]) => AFFECTS_FILES.test(key)),
    files: { 'packed-refs': tags && `${tags}\n`, 'info/exclude': exclude, 'info/attributes': attributes },
  };
}
