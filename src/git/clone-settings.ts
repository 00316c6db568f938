import { rm } from 'node:fs/promises';
import path from 'node:path';
import { readText, writeAtomically } from '../home/files.ts';
import type { Clone } from './clone.ts';
import { gitList, lines } from './git.ts';

/** The file, inside the clone, that its configuration includes. */
export const USER_SETTINGS = 'user.config';

const COPIED =
  /^(filter\.|lfs\.|merge\..+\.|merge\.renormalize$|user\.(name|email)$|core\.(autocrlf|eol|symlinks|filemode|attributesfile|excludesfile)$)/;

/** Makes the clone treat files as the user's repository does, and share its LFS storage. */
export async function copySettings({ userGitDir, gitDir, inUser }: Clone): Promise<void> {
  const settings = new Map<string, string>();
  for (const entry of await gitList(['config', '--list', '-z'], inUser)) {
    const [key = '', ...value] = entry.split('\n');
    if (COPIED.test(key)) settings.set(key, value.length > 0 ? value.join('\n') : 'true');
  }
  settings.set('lfs.storage', path.resolve(userGitDir, settings.get('lfs.storage') ?? 'lfs'));
  await writeAtomically(path.join(gitDir, USER_SETTINGS), lines([...settings].map(renderSetting)));

  for (const name of ['info/attributes', 'info/exclude']) {
    const text = await readText(path.join(userGitDir, name));
    if (text === undefined) await rm(path.join(gitDir, name), { force: true });
    else await writeAtomically(path.join(gitDir, name), text);
  }
}

function renderSetting([key, value]: [string, string]): string {
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  const subsection = rest.length > 0 ? ` ${quoted(rest.join('.'))}` : '';
  return `[${section ?? ''}${subsection}]\n\t${name ?? ''} = ${quoted(value)}`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
