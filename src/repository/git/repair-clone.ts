// A power cut can leave the clone's newest files empty or torn. Nothing lasting is only there, so it can be made again.
import { lstatSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import { withLock } from '../../system/file-lock.ts';
import { type Clone, withNewClone } from './clone.ts';
import { copyToClone, refreshClone } from './copy-objects.ts';
import { gitBytes, inGitDir, repairWhenDamaged } from './git.ts';
import { readRefs } from './refs.ts';

const LOOSE_OBJECT = /^objects\/\w\w\/[0-9a-f]+$/;
const PACK = /^objects\/pack\/pack-\w+\.(pack|idx)$/;
const NEVER_EMPTY = /^(HEAD|config|packed-refs|refs\/.*(?<!\.lock))$/;
/** If the damage is still there so soon, it is in the user's repository too. */
const REBUILD_INTERVAL_MS = 60_000;

/** Rebuilds the clone now if it has empty files, and later whenever git finds it damaged. */
export async function keepSound(clone: Clone, provenRef: string): Promise<void> {
  let last: { at: number; done: Promise<void> } | undefined;
  const repair = (): Promise<void> => {
    if (!last || Date.now() - last.at > REBUILD_INTERVAL_MS)
      last = { at: Date.now(), done: rebuild(clone, provenRef) };
    return last.done;
  };
  repairWhenDamaged(clone.gitDir, repair);
  // git takes an empty object for a stored one, and so would not write it again.
  const isEmptied = ({ name, size }: StoredFile): boolean =>
    size === 0 && (LOOSE_OBJECT.test(name) || NEVER_EMPTY.test(name));
  if (filesBelow(clone.gitDir).some(isEmptied)) await repair();
}

function rebuild(clone: Clone, provenRef: string): Promise<void> {
  return withLock(path.join(path.dirname(clone.gitDir), 'rebuild'), () =>
    withNewClone(clone, async (fresh) => {
      const ours = await readRefs(clone.inUser, ['refs/tidemill/']);
      await copyToClone(fresh, [...ours.values()]);
      const proven = ours.get(provenRef);
      if (proven) await refreshClone(fresh, proven);
      await replaceFiles(clone.gitDir, fresh.gitDir);
    }),
  );
}

/** Sound objects stay all the while: a live run may need some that no ref has yet, and agents' worktrees borrow them. */
async function replaceFiles(damaged: string, fresh: string): Promise<void> {
  const replacements = new Set(filesBelow(fresh).map(({ name }) => name));
  for (const { name } of filesBelow(damaged)) {
    if (!replacements.has(name) && !(await isSound(damaged, name, fresh)))
      await rm(path.join(damaged, name), { force: true });
  }
  for (const name of replacements) {
    await mkdir(path.dirname(path.join(damaged, name)), { recursive: true });
    await rename(path.join(fresh, name), path.join(damaged, name));
  }
  await mkdir(path.join(damaged, 'refs'), { recursive: true });
}

async function isSound(gitDir: string, name: string, fresh: string): Promise<boolean> {
  const file = path.join(gitDir, name);
  if (LOOSE_OBJECT.test(name))
    return readFile(file)
      .then(promisify(inflate))
      .then(Boolean, () => false);
  // A temporary file is one that another git is writing.
  if (!PACK.test(name)) return name.includes('/tmp_');
  const verify = ['verify-pack', file.replace(/\.pack$/, '.idx')];
  return (await gitBytes(verify, { ...inGitDir(fresh), allow: [1, 128] })).code === 0;
}

interface StoredFile {
  name: string;
  size: number;
}

function filesBelow(folder: string): StoredFile[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) => {
    const status = lstatSync(path.join(folder, name), { throwIfNoEntry: false });
    return status?.isFile() ? [{ name, size: status.size }] : [];
  });
}
