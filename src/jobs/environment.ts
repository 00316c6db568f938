import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isWithin, resolveLinks } from '../system/files.ts';

type Environment = Record<string, string>;

const NEVER_PASSED_ON = [
  /^(VIRTUAL_ENV|VIRTUAL_ENV_PROMPT|PWD|OLDPWD)$/,
  // Set inside a git hook or alias, they would point a worktree's git at the user's repository.
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)$/,
  /^TEMPORAL_(API_KEY|CODEC_AUTH|TLS_CLIENT_.*|GRPC_META_.*)$/,
  // They describe the package whose script started Tidemill.
  /^(npm_(package_.*|lifecycle_.*|command|config_local_prefix)|INIT_CWD|PROJECT_CWD|PNPM_SCRIPT_SRC_DIR)$/,
];

/** Variables that tell a tool where to look for programs, libraries or a project. */
const SEARCH_PATHS = [
  /PATH$/,
  /^(PERL5LIB|RUBYLIB|PYTHONHOME|CONDA_PREFIX|UV_PROJECT_ENVIRONMENT|GEM_HOME|BUNDLE_GEMFILE|CARGO_TARGET_DIR)$/,
  /^npm_config_(\w+_)?prefix$/i,
];

const BASE = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_\w+|LD_LIBRARY_PATH)$/,
  /^(HTTPS?|ALL|NO)_PROXY$/i,
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/,
  // Without these, the compilers on PATH do not find their own files.
  /^((JAVA|CARGO|RUSTUP|VOLTA|PNPM)_HOME|(PYENV|RBENV|DOTNET)_ROOT|(NVM|ASDF|ASDF_DATA|MISE_DATA)_DIR|GOROOT|GOPATH)$/,
  /^(DEVELOPER_DIR|SDKROOT|MACOSX_DEPLOYMENT_TARGET|HOMEBREW_(PREFIX|CELLAR|REPOSITORY))$/,
];

const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;
const ABSOLUTE_PATH = /^\/.*|(?<=['"])\/[^'"\n]*/gm;

/** For set-up, checks and hooks: the caller's environment, without keys and without ways into the checkout. */
export function commandEnvironment(options: { checkout: string; withheld: string[] }): Environment {
  const { checkout, withheld } = options;
  return inherit(checkout, (name) => !withheld.includes(name) && !isAmong(NEVER_PASSED_ON, name));
}

/** What every agent gets, before its vendor's variables. */
export function baseEnvironment({ checkout }: { checkout: string }): Environment {
  return inherit(checkout, (name) => isAmong(BASE, name));
}

/** PATH without its relative entries, which could lead into a worktree. */
export function absolutePath(): string {
  const entries = (process.env.PATH ?? '').split(path.delimiter);
  return entries.filter((entry) => path.isAbsolute(entry)).join(path.delimiter);
}

function inherit(checkout: string, isWanted: (name: string) => boolean): Environment {
  const environment: Environment = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value === undefined || !isWanted(name)) continue;
    const kept = isAmong(SEARCH_PATHS, name) ? withoutEntriesIn(checkout, value) : value;
    if (kept !== undefined) environment[name] = kept;
  }
  return environment;
}

function withoutEntriesIn(checkout: string, searchPath: string): string | undefined {
  const entries = searchPath.split(path.delimiter).filter((entry) => !leadsInto(checkout, entry));
  return entries.length > 0 ? entries.join(path.delimiter) : undefined;
}

/** A relative entry leads into the worktree, where the command runs. */
function leadsInto(checkout: string, entry: string): boolean {
  if (!path.isAbsolute(entry)) return false;
  return [entry, ...editableSourcesOf(entry)].some(
    (place) =>
      isWithin(checkout, path.resolve(place)) || isWithin(resolveLinks(checkout), resolveLinks(place)),
  );
}

function isAmong(patterns: RegExp[], name: string): boolean {
  return patterns.some((pattern) => pattern.test(name));
}

/** If this is a virtualenv's `bin`: the folders from which its Python imports packages that are installed as editable. */
function editableSourcesOf(bin: string): string[] {
  if (!existsSync(path.join(bin, '..', 'pyvenv.cfg'))) return [];
  return filesIn(path.join(bin, '..', 'lib'))
    .flatMap((python) => filesIn(path.join(python, 'site-packages')))
    .filter((file) => EDITABLE_INSTALL.test(path.basename(file)) && existsSync(file))
    .flatMap((file) => readFileSync(file, 'utf8').match(ABSOLUTE_PATH) ?? []);
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}
