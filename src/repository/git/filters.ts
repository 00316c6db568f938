// Git's filters, such as LFS and git-crypt, which convert a file on its way into and out of a worktree.
import path from 'node:path';
import which from 'which';
import { type Fault, Refusal } from '../../domain/refusal.ts';
import { messageOf, shellQuoted } from '../../domain/text.ts';
import { type ConfigEntry, readConfig } from './config.ts';
import { gitList } from './git.ts';

/** A filter that a commit's `.gitattributes` files name. */
export interface Filter {
  name: string;
  /** Of the files that it is given. */
  globs: string[];
  /** `missing` keeps the files from being checked out as they should be. `locked` leaves them encrypted. */
  state: 'usable' | 'missing' | 'locked';
}

/** The variable that names the folder in which filters start, if that is not to be the worktree. */
export const FILTER_FOLDER = 'TIDEMILL_FILTER_FOLDER';

const WITH_PLACEHOLDERS = /^(filter\..+\.(clean|smudge)|merge\..+\.driver)$/;
const WITHOUT_PLACEHOLDERS = /^(filter\..+\.process|diff\..+\.textconv)$/;
const ENCRYPTS = /crypt|sops|strongbox/;

// The files and the index remain those of the worktree, and LFS finds no folder in which to install its hooks.
const CALLERS_OWN = [
  'GIT_WORK_TREE="$PWD"',
  'GIT_INDEX_FILE="${GIT_INDEX_FILE:-$PWD/.git/index}"',
  `GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'core.hooksPath=/dev/null'"`,
].join(' ');

/**
 * Makes a filter, merge driver or textconv take `gitDir` for its repository, whichever repository starts it. That is
 * where it keeps its keys, its settings and the remotes from which it downloads. Other settings stay as they are.
 */
export function boundToGitDir([key, command]: ConfigEntry, gitDir: string): ConfigEntry {
  const hasPlaceholders = WITH_PLACEHOLDERS.test(key);
  if (command === '' || !(hasPlaceholders || WITHOUT_PLACEHOLDERS.test(key))) return [key, command];
  const folder = shellQuoted(hasPlaceholders ? gitDir.replaceAll('%', '%%') : gitDir);
  const bound = command.replace(/(?<=^|\s)(\.\/)?\.git\//g, '"$GIT_DIR"/');
  // LFS is a program on PATH, and looks at the file that it is given.
  const move = /^filter\.(?!lfs\.)/.test(key) ? `cd "\${${FILTER_FOLDER}:-.}"; ` : '';
  return [key, `export GIT_DIR=${folder} ${CALLERS_OWN}; ${move}${bound}`];
}

/** The setting as the user wrote it, for a repository that cannot see theirs. */
export function unbound([key, command]: ConfigEntry): ConfigEntry {
  const [, own = command] = command.split(`${CALLERS_OWN}; `);
  return [key, own.replaceAll('"$GIT_DIR"/', '.git/')];
}

/** The filters that this commit's files need, each with how it stands in the user's checkout. */
export async function filtersOf(root: string, commit: string): Promise<Filter[]> {
  const globs = await globsByFilter(root, commit);
  if (globs.size === 0) return [];
  const config = new Map(await readConfig({ cwd: root }, ['--list']));
  return [...globs].map(([name, globs]) => ({ name, globs, state: stateOf(name, config) }));
}

export function missingFilterFault({ name }: Filter): Fault {
  return {
    cause: `The repository needs the git filter "${name}", which is not installed.`,
    remedy:
      name === 'lfs' ? 'Install Git LFS, then run `git lfs install`.' : 'Install it and set it up for git.',
  };
}

export function lockedFilterWarning({ name, globs }: Filter): string {
  return `The git filter "${name}" is locked, so agents and checks see ${globs.join(', ')} encrypted, and no story may change them. If they are needed, unlock it${name.startsWith('git-crypt') ? ' with `git-crypt unlock`' : ''}.`;
}

/** Throws the error of a checkout again: as a refusal with a remedy, if a filter failed. */
export function refuseFailedFilter(error: unknown): never {
  // Git repeats the filter's command, with all that `boundToGitDir` put before it.
  const said = messageOf(error)
    .replace(/^git \S+ failed: /, '')
    .replace(/^error: external filter .*\n/gm, '');
  const [, file, name] = /^fatal: (.+): smudge filter (\S+) failed$/m.exec(said) ?? [];
  if (!file || !name) throw error;
  if (name === 'lfs')
    throw new Refusal({
      cause: `The Git LFS file ${file} is not on this machine, and could not be downloaded.\n${said}`,
      remedy:
        'Download it with `git lfs fetch REMOTE BRANCH`. If the work does not need it, `git config lfs.fetchexclude PATTERN` leaves it a pointer.',
    });
  throw new Refusal({
    cause: `The git filter "${name}" could not check out ${file}.\n${said}`,
    remedy: name.startsWith('git-crypt')
      ? 'Run `git-crypt unlock` in your checkout.'
      : 'Set the filter up so that it works in any worktree of your repository. `git worktree add` tries that.',
  });
}

async function globsByFilter(root: string, commit: string): Promise<Map<string, string[]>> {
  const grep = ['grep', '--null', '--no-color', '--no-line-number', '--no-column', '-F', 'filter=', commit];
  const rows = await gitList([...grep, '--', ':(glob)**/.gitattributes'], { cwd: root, allow: [1] });
  const globs = new Map<string, string[]>();
  for (const row of rows) {
    const [file = '', rule = ''] = row.slice(`${commit}:`.length).split('\0');
    const [, inQuotes, bare, name] = /^\s*(?:"(.+)"|([^#\s]\S*))(?:\s.*)?\sfilter=(\S+)/.exec(rule) ?? [];
    const pattern = inQuotes ?? bare;
    if (!pattern || !name) continue;
    const glob = path.posix.join(path.posix.dirname(file), pattern.includes('/') ? '' : '**', pattern);
    globs.set(name, [...(globs.get(name) ?? []), glob]);
  }
  return globs;
}

function stateOf(name: string, config: Map<string, string>): Filter['state'] {
  const setting = (key: string): string | undefined => config.get(`filter.${name}.${key}`);
  const command = setting('process') ?? setting('smudge') ?? setting('clean');
  if (command && canStart(command)) return 'usable';
  // Git passes over a filter that is not required, but LFS files would then be mere pointers.
  if (name === 'lfs' || /^(true|yes|on|1)$/i.test(setting('required') ?? '')) return 'missing';
  return ENCRYPTS.test(name) ? 'locked' : 'usable';
}

function canStart(command: string): boolean {
  const [, program] =
    /^["']?([\w.+-]+|\/[\w./+-]+)["']?(?:\s|$)/.exec(command.replace(/^git lfs\b/, 'git-lfs')) ?? [];
  // Anything but a plain program is for the shell to judge.
  return program === undefined || which.sync(program, { nothrow: true }) !== null;
}
