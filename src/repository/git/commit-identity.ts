import path from 'node:path';
import { Refusal } from '../../domain/refusal.ts';
import { messageOf } from '../../domain/text.ts';
import type { Clone } from './clone.ts';
import { git, GitKilled, type GitOptions } from './git.ts';

export interface Author {
  name: string;
  email: string;
  date: string;
}

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  sign: boolean;
  /** Of the commit that this one replays. */
  author?: Author;
  /** The committer's, if it is not to be the present. */
  date?: string;
}

interface OwnCommit extends Pick<NewCommit, 'tree' | 'message'> {
  parents?: string[];
}

export type CommitAsUser = (commit: NewCommit) => Promise<string>;

const OWN_NAME = 'Tidemill';
const OWN_ADDRESS = 'tidemill@localhost';
const OWN_IDENTITY = { ...ownIdentityAs('AUTHOR'), ...ownIdentityAs('COMMITTER') };

/** An unsigned commit under Tidemill's own name. */
export function commitAsTidemill(
  where: GitOptions,
  { tree, parents = [], message }: OwnCommit,
): Promise<string> {
  const env = { ...where.env, ...OWN_IDENTITY };
  const options = ['--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent])];
  return git(['commit-tree', ...options, tree], { ...where, env, input: message });
}

/** The same commit as an object's content, at this time in seconds. */
export function encodeOwnCommit({ tree, parents = [], message }: OwnCommit, time: string): Buffer {
  const identity = `${OWN_NAME} <${OWN_ADDRESS}> ${time} +0000`;
  const header = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`)];
  return Buffer.from([...header, `author ${identity}`, `committer ${identity}`, '', message].join('\n'));
}

/** Makes commits in the clone under the configuration of the user's checkout, conditional includes and all. */
export function userCommitter(clone: Clone): CommitAsUser {
  let known: { identity: Record<string, string>; signs: boolean } | undefined;
  return async ({ tree, parents, message, sign, author, date }) => {
    known ??= { identity: await missingIdentity(clone.inUser), signs: await signsCommits(clone.inUser) };
    const signing = sign && known.signs;
    const env = {
      GIT_OBJECT_DIRECTORY: path.join(clone.gitDir, 'objects'),
      ...known.identity,
      ...(date && { GIT_COMMITTER_DATE: date }),
      ...(author && {
        GIT_AUTHOR_NAME: author.name,
        GIT_AUTHOR_EMAIL: author.email,
        GIT_AUTHOR_DATE: author.date,
      }),
    };
    const options = [signing ? '-S' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent])];
    try {
      return await git(['commit-tree', ...options, tree], { ...clone.inUser, env, input: message });
    } catch (error) {
      if (!signing || error instanceof GitKilled) throw error;
      throw new Refusal({
        cause: `A commit could not be signed. ${messageOf(error)}`,
        remedy: 'Unlock your signing key, or turn off commit.gpgSign for this repository.',
      });
    }
  };
}

/** The variables that stand in for a name and an address that the user has not set. */
export async function missingIdentity(inUser: GitOptions): Promise<Record<string, string>> {
  const fallbacks: Record<string, string> = {};
  for (const role of ['AUTHOR', 'COMMITTER']) {
    const identity = await git(['var', `GIT_${role}_IDENT`], { ...inUser, allow: [128] });
    if (!identity) Object.assign(fallbacks, ownIdentityAs(role));
  }
  return fallbacks;
}

export async function signsCommits(inUser: GitOptions): Promise<boolean> {
  return (await git(['config', '--type=bool', '--default=false', 'commit.gpgSign'], inUser)) === 'true';
}

function ownIdentityAs(role: string): Record<string, string> {
  return { [`GIT_${role}_NAME`]: OWN_NAME, [`GIT_${role}_EMAIL`]: OWN_ADDRESS };
}
