import { rm } from 'node:fs/promises';
import path from 'node:path';
import { readText, writeAtomically } from '../home/files.ts';
import type { Clone } from './clone.ts';
import { parseConfig, renderConfig } from './config.ts';
import { git } from './git.ts';

/** The file, inside the clone, that its configuration includes. */
export const USER_SETTINGS = 'user.config';

const COPIED =
  /^(filter\.|lfs\.|merge\..+\.|merge\.renormalize$|user\.(name|email)$|core\.(autocrlf|eol|symlinks|filemode|attributesfile|excludesfile)$)/;

/** Makes the clone treat files as the user's repository does, and share its LFS storage. */
export async function copySettings({ userGitDir, gitDir, inUser }: Clone): Promise<void> {
  const listed = parseConfig(await git(['config', '--list', '-z'], inUser));
  const settings = new Map(listed.filter(([key]) => COPIED.test(key)));
  settings.set('lfs.storage', path.resolve(userGitDir, settings.get('lfs.storage') ?? 'lfs'));
  await writeAtomically(path.join(gitDir, USER_SETTINGS), renderConfig([...settings]));

  for (const name of ['info/attributes', 'info/exclude']) {
    const text = await readText(path.join(userGitDir, name));
    if (text === undefined) await rm(path.join(gitDir, name), { force: true });
    else await writeAtomically(path.join(gitDir, name), text);
  }
}
