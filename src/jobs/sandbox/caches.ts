// Where the user's tools keep what they download and build.
import path from 'node:path';
import { belowHome, type Location, resolveLocation } from './locations.ts';

const CACHES: Location[] = [
  ['XDG_CACHE_HOME', '.cache'],
  ['npm_config_cache', '.npm'],
  ['NPM_CONFIG_CACHE', '.npm'],
  // pnpm keeps the version of itself that a project asks for beside its store.
  ...['store', '.tools', 'package-manager-store'].map((name): Location => [
    'PNPM_HOME',
    '.local/share/pnpm',
    name,
  ]),
  ['XDG_DATA_HOME', '.local/share', 'virtualenvs'],
  ['XDG_DATA_HOME', '.local/share', 'hatch'],
  ['CARGO_HOME', '.cargo', 'registry'],
  ['CARGO_HOME', '.cargo', 'git'],
  ['GOPATH', 'go', 'pkg'],
  ['GRADLE_USER_HOME', '.gradle', 'caches'],
  ['GRADLE_USER_HOME', '.gradle', 'wrapper'],
  ['NUGET_PACKAGES', '.nuget/packages'],
  ...['.yarn/berry', '.bun/install/cache', '.m2/repository', '.m2/wrapper', '.ivy2/cache'].map(belowHome),
  ...['.pub-cache/hosted', '.hex/packages', 'Library/Caches'].map(belowHome),
];
const CACHE_VARIABLE = /^(GO(MOD)?CACHE|CARGO_TARGET_DIR|\w+_CACHE_(DIR|FOLDER)|S?CCACHE_DIR|COREPACK_HOME)$/;

const TOOL_HOME_VARIABLE = /^(XDG_((CONFIG|DATA|STATE)_HOME|RUNTIME_DIR)|CARGO_HOME|GRADLE_USER_HOME)$/;

/** A job gets one of Tidemill's in the place of each, so that it changes nothing that the user's own tools will run. */
export function cacheFolders(env: NodeJS.ProcessEnv): string[] {
  return [
    ...CACHES.map((location) => resolveLocation(location, env)),
    ...foldersNamedBy(CACHE_VARIABLE, env),
  ];
}

/** Parts of the home that the user has moved elsewhere. */
export function toolHomes(env: NodeJS.ProcessEnv): string[] {
  return foldersNamedBy(TOOL_HOME_VARIABLE, env);
}

function foldersNamedBy(variable: RegExp, env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    variable.test(name) && path.isAbsolute(value) ? value : [],
  );
}
