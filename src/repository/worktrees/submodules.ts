import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import path from 'node:path';
import { digest, removeDespiteModes } from '../../system/files.ts';
import { withMutex } from '../../system/mutex.ts';
import { readConfig } from '../git/config.ts';
import { git, GitError, inGitDir } from '../git/git.ts';
import type { TrackedFile } from '../git/listing.ts';
import { MODE } from '../git/tree-format.ts';
import type { Checkout } from './checkout.ts';
import { SetupFailure } from './types.ts';

export interface Submodule {
  name: string;
  /** In its parent. */
  path: string;
  commit: string;
  origin: SubmoduleOrigin;
}

/** Where a repository's commits can be had. */
export interface SubmoduleOrigin {
  /** Where the user has, or would have, its files. */
  checkout: string;
  /** Known from `.gitmodules`, for a submodule. */
  url?: string;
}

/** The submodules that a recursive clone would fill in. */
export async function submodulesOf(
  { gitDir }: Checkout,
  tracked: readonly TrackedFile[],
  parent: SubmoduleOrigin,
): Promise<Submodule[]> {
  const links = tracked.filter(({ mode }) => mode === MODE.submodule);
  const manifest = tracked.find((file) => file.path === '.gitmodules');
  if (links.length === 0 || !manifest) return [];
  const config = new Map(await readConfig(inGitDir(gitDir), ['--blob', manifest.blob, '--list']));
  const parentUrl = parent.url ?? (await urlOf(parent.checkout));

  return [...config].flatMap(([key, value]) => {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    const link = links.find((each) => each.path === value);
    if (!name || !link || config.get(`submodule.${name}.update`) === 'none') return [];
    const url = resolveUrl(config.get(`submodule.${name}.url`) ?? '', parentUrl);
    const origin = { checkout: path.join(parent.checkout, link.path), url };
    return [{ name, path: link.path, commit: link.blob, origin }];
  });
}

/** Gives a bare repository that has the submodule's commit: from the user's checkout if possible, offline. */
export function storeOf(folder: string, { commit, origin, path: where }: Submodule): Promise<string> {
  const store = path.join(submodulesFolder(folder), `${digest(origin.checkout)}.git`);
  return withMutex(store, async () => {
    if (!existsSync(store)) await createStore(store, commit);
    const lookUp = ['rev-parse', '--verify', '--quiet', `refs/kept/${commit}`];
    if (await git(lookUp, { ...inGitDir(store), allow: [1] })) return store;
    const local = path.join(origin.checkout, '.git');
    await configureLfs(store, origin);
    let failure = '';
    for (const source of [...(existsSync(local) ? [local] : []), origin.url ?? '']) {
      try {
        await fetchCommit(store, source, commit);
        return store;
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        failure = error.message;
      }
    }
    const remedy = 'Run `git submodule update --init --recursive` in your checkout.';
    throw new SetupFailure(`fetching the submodule ${where}`, `${failure}\n${remedy}`);
  });
}

function submodulesFolder(folder: string): string {
  return path.join(folder, 'submodules');
}

/** As git does it: a URL that starts with `./` or `../` is relative to the parent's. */
export function resolveUrl(url: string, parentUrl: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = '', folder = ''] = /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/s.exec(parentUrl) ?? [];
  return host + path.posix.join(folder, url);
}

async function urlOf(checkout: string): Promise<string> {
  const urls = ['--get-regexp', String.raw`^remote\..*\.url$`];
  const remotes = new Map(await readConfig({ cwd: checkout, allow: [1] }, urls));
  const url = remotes.get('remote.origin.url') ?? [...remotes.values()][0] ?? checkout;
  return resolveUrl(url, checkout);
}

async function createStore(store: string, commit: string): Promise<void> {
  await mkdir(path.dirname(store), { recursive: true });
  const draft = await mkdtemp(`${store}.draft-`);
  const format = commit.length === 64 ? 'sha256' : 'sha1';
  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`], { cwd: draft });
  await rename(draft, store).catch(async (error: unknown) => {
    await removeDespiteModes(draft);
    if (!existsSync(store)) throw error;
  });
}

/** LFS looks in the user's storage first, and then asks the remote. No worktree's `.git` gets that remote. */
async function configureLfs(store: string, { checkout, url = '' }: SubmoduleOrigin): Promise<void> {
  const lookUp = ['rev-parse', '--resolve-git-dir', path.join(checkout, '.git')];
  const userGitDir = await git(lookUp, { cwd: store, allow: [128] });
  await removeDespiteModes(path.join(store, 'config.lock'));
  await git(['config', 'lfs.storage', path.join(userGitDir || store, 'lfs')], inGitDir(store));
  await git(['config', 'remote.origin.url', url], inGitDir(store));
}

async function fetchCommit(store: string, source: string, commit: string): Promise<void> {
  for (const lock of ['shallow.lock', `refs/kept/${commit}.lock`])
    await removeDespiteModes(path.join(store, lock));
  const refspecs = [`${commit}:refs/kept/${commit}`, '+refs/tags/*:refs/tags/*'];
  const options = ['--quiet', '--update-shallow', '--no-recurse-submodules'];
  await git(['fetch', ...options, '--', source, ...refspecs], inGitDir(store));
}
