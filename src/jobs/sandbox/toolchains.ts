// The machine's programs, which every job may read.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { isFile, isWithin, resolveLinks, resolvePath } from '../../system/files.ts';
import { belowHome, type Location, resolveLocation } from './locations.ts';

export const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys', '/snap'],
  ...['/var/lib/dpkg', '/var/lib/rpm', '/var/lib/ca-certificates', '/var/cache/fontconfig'],
  ...['/nix/store', '/nix/var/nix/profiles', '/run/current-system', '/gnu/store'],
  ...['/System', '/Library', '/Applications/Xcode.app', '/private/var/db/timezone', '/private/var/select'],
];

export const INTERPRETER = /^(node|tsx|bun|(ba|z|da)?sh|python[\d.]*|ruby|perl|php)$/;

/** Those that keep their versions apart from what is on PATH. */
const VERSION_MANAGERS: Location[] = [
  ['RUSTUP_HOME', '.rustup'],
  ['PYENV_ROOT', '.pyenv'],
  ['RBENV_ROOT', '.rbenv'],
  ['NVM_DIR', '.nvm'],
  ['VOLTA_HOME', '.volta'],
  ['ASDF_DATA_DIR', '.asdf'],
  ['MISE_DATA_DIR', '.local/share/mise'],
  ['SDKMAN_DIR', '.sdkman'],
  ['UV_PYTHON_INSTALL_DIR', '.local/share/uv/python'],
  ['GEM_HOME', '.gem/ruby'],
  ['DOTNET_ROOT', '.dotnet/sdk'],
  ...['.tool-versions', '.config/mise/config.toml', '.local/share/gem/ruby', '.ghcup', '.opam'].map(
    belowHome,
  ),
];

/** Variables whose values are where tools find their libraries and certificates. */
const TOOL_VARIABLE =
  /^((LD_LIBRARY|LIBRARY|PKG_CONFIG|NODE|GEM)_PATH|CPATH|PYTHON(PATH|HOME)|PERL5LIB|RUBYLIB|(JAVA|ANDROID|MAVEN)_HOME|GOROOT|CONDA_PREFIX|ASDF_DIR|SDKROOT|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_(CA_BUNDLE|CAINFO))$/;

/** Their links stay among the system's folders, and there are thousands. */
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;

/** What it takes to run the programs on PATH and those that are named. No link in a `writable` folder is followed. */
export function toolchainPaths(
  env: Record<string, string>,
  programs: string[],
  writable: string[],
): string[] {
  const isTrusted = (file: string): boolean => !writable.some((folder) => isWithin(folder, file));
  const folders = new Set(entriesOf(env.PATH).filter((folder) => !SYSTEM_PROGRAMS.test(folder)));
  const paths = new Set<string>();
  const addProgram = (file: string): void => {
    const folder = path.dirname(resolveLinks(file));
    paths.add(file);
    if (/(\/s?bin$|\/node_modules\/)/.test(folder) && !SYSTEM_PROGRAMS.test(folder)) folders.add(folder);
  };
  programs.filter(isFile).forEach(addProgram);
  // Iterating over a set also visits what is added meanwhile.
  for (const folder of folders) {
    for (const each of installationOf(folder)) paths.add(each);
    if (isTrusted(folder)) linksIn(folder).filter(isFile).forEach(addProgram);
  }
  const named = Object.entries(env).flatMap(([name, value]) =>
    TOOL_VARIABLE.test(name) ? entriesOf(value) : [],
  );
  return [...paths, ...named, ...VERSION_MANAGERS.map((location) => resolveLocation(location, env))].filter(
    isTrusted,
  );
}

/** The programs, and the scripts of interpreters, that a shell command starts by a path from the root or the home. */
export function programsIn(command: string): string[] {
  return command.split(/[;&|\n]/).flatMap((part) => {
    const words = (part.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [])
      .map((word) => word.replace(/["']/g, '').replace(/^\$\{?HOME\}?\//, '~/'))
      .filter((word) => !/^(\w+=|-|(exec|env|nohup|time)$)/.test(word));
    const started = words.slice(0, INTERPRETER.test(path.basename(words[0] ?? '')) ? 2 : 1);
    return started.filter((word) => /^~?\//.test(word)).map((word) => resolvePath('/', word));
  });
}

/** A tool may keep its login beside its `bin`, so the folder above that counts only if it looks like an installation. */
function installationOf(folder: string): string[] {
  const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (modules) return [modules];
  const root = path.dirname(folder);
  if (path.basename(folder) === 'shims' && existsSync(path.join(root, 'versions'))) return [root];
  if (!/^s?bin$/.test(path.basename(folder))) return [folder];
  const libraries = ['lib', 'lib64', 'libexec']
    .map((name) => path.join(root, name))
    .filter((each) => existsSync(each));
  const holdsMore = ['.git', '.config', '.ssh'].some((name) => existsSync(path.join(root, name)));
  const isInstallation = libraries.length > 0 && !holdsMore && path.basename(root) !== '.local';
  return [folder, ...libraries, ...(isInstallation ? [root] : [])];
}

function linksIn(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => path.join(folder, name));
  } catch {
    return [];
  }
}

function entriesOf(searchPath = ''): string[] {
  return searchPath
    .split(path.delimiter)
    .flatMap((entry) => (path.isAbsolute(entry) ? path.resolve(entry) : []));
}
