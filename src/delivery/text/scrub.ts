import { homedir, hostname } from 'node:os';
import { escapeRegExp, withPathsFrom } from '../../domain/text.ts';
import { mask } from '../../jobs/mask.ts';
import { secretsIn } from '../../jobs/secrets.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';

/** Takes this machine's secrets, folders and accounts, which agents quote from what they ran, out of a text. */
export type Scrub = (text: string) => string;

export function scrubberFor({ root, folder, project }: OpenRepository): Scrub {
  const worktrees = new RegExp(`${escapeRegExp(folder)}/worktrees/[\\w-]+/`, 'g');
  const homes = [project.home, homedir()].filter((each) => each.length > 1);
  const inHome = new RegExp(`(?<![\\w.-])(?:${homes.map(escapeRegExp).join('|')})(?![\\w-])`, 'g');
  const account = new RegExp(`[\\w.-]{1,100}@${escapeRegExp(hostname())}(?![\\w-]|\\.\\w)`, 'g');
  const secrets = secretsIn(process.env);
  return (text) =>
    withPathsFrom(root, mask(text, secrets).replace(worktrees, ''))
      .replace(inHome, '~')
      .replace(account, 'someone');
}
