// Where the machine's package managers download from, and where they keep what they have downloaded.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Address } from '../../domain/sandbox.ts';
import { isFile, readTextSync } from '../../system/files.ts';
import { addressesIn } from './addresses.ts';
import { type Location, locate } from './locations.ts';

interface PackageManager {
  /** The hosts that it uses, unless a setting matches `replacedBy`. */
  hosts: string[];
  replacedBy?: RegExp;
  variables?: RegExp;
  /** The user's settings. */
  files: Location[];
  /** Those of the machine, and of the project. */
  otherFiles?: string[];
}

export interface PackageAccess {
  registries: Address[];
  /** Registries and certificates that are files. */
  paths: string[];
  /** The user's settings without their credentials: content by path. */
  copies: Record<string, string>;
}

const inConfig = (file: string): Location => ['XDG_CONFIG_HOME', '.config', file];
const inHome = (file: string): Location => [undefined, file];

const PACKAGE_MANAGERS: PackageManager[] = [
  {
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
    replacedBy: /^\s*(npm_config_)?registry\s*=/im,
    variables: /^(npm_config_.*registry|YARN_\w*REGISTRY\w*|COREPACK_NPM_REGISTRY|BUN_CONFIG_REGISTRY)$/i,
    files: [
      ['npm_config_userconfig', '.npmrc'],
      ['NPM_CONFIG_USERCONFIG', '.npmrc'],
      ...['.yarnrc', '.yarnrc.yml', '.bunfig.toml'].map(inHome),
      inConfig('pnpm/rc'),
    ],
    otherFiles: [
      ...['/etc/npmrc', path.join(process.execPath, '../../etc/npmrc')],
      ...['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml'],
    ],
  },
  {
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    replacedBy: /^\s*(pip_)?index[-_]url\s*[=:](?!.*\/pypi\.org\b)/im,
    variables: /^(PIP|UV|POETRY|PDM)_\w*(INDEX|URL|LINKS|CERT)$/,
    files: [
      ['PIP_CONFIG_FILE', '.pip/pip.conf'],
      ...['pip/pip.conf', 'uv/uv.toml', 'pypoetry/config.toml', 'pdm/config.toml'].map(inConfig),
    ],
    otherFiles: ['/etc/pip.conf', '/etc/xdg/pip/pip.conf', '/etc/uv/uv.toml', 'uv.toml'],
  },
  {
    hosts: ['index.crates.io', 'static.crates.io'],
    replacedBy: /^\s*replace-with\s*=/m,
    variables: /^CARGO_(REGISTRIES_\w+_INDEX|HTTP_CAINFO)$/,
    files: [
      ['CARGO_HOME', '.cargo', 'config.toml'],
      ['CARGO_HOME', '.cargo', 'config'],
    ],
    otherFiles: ['.cargo/config.toml'],
  },
  {
    hosts: ['proxy.golang.org', 'sum.golang.org'],
    replacedBy: /^GOSUMDB=off/m,
    variables: /^GO(PROXY|SUMDB)$/,
    files: [inConfig('go/env')],
  },
  {
    hosts: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    files: [inHome('.m2/settings.xml')],
  },
  { hosts: ['rubygems.org', 'index.rubygems.org'], files: [inHome('.gemrc')] },
  { hosts: ['api.nuget.org', 'repo.packagist.org', 'repo.hex.pm', 'pub.dev'], files: [] },
  { hosts: ['conda.anaconda.org'], variables: /^CONDA_CHANNEL_ALIAS$/, files: [inHome('.condarc')] },
];

const CACHES: Location[] = [
  ['XDG_CACHE_HOME', '.cache'],
  ['npm_config_cache', '.npm'],
  ['NPM_CONFIG_CACHE', '.npm'],
  ['XDG_DATA_HOME', '.local/share', 'pnpm/store'],
  ['XDG_DATA_HOME', '.local/share', 'virtualenvs'],
  ['XDG_DATA_HOME', '.local/share', 'hatch'],
  ['CARGO_HOME', '.cargo', 'registry'],
  ['CARGO_HOME', '.cargo', 'git'],
  ['GOPATH', 'go', 'pkg'],
  ['GRADLE_USER_HOME', '.gradle', 'caches'],
  ['GRADLE_USER_HOME', '.gradle', 'wrapper'],
  ['NUGET_PACKAGES', '.nuget/packages'],
  ...['.yarn/berry', '.bun/install/cache', '.m2/repository', '.m2/wrapper', '.ivy2/cache'].map(inHome),
  ...['.pub-cache/hosted', '.hex/packages', 'Library/Caches'].map(inHome),
];
const CACHE_VARIABLE = /^(GO(MOD)?CACHE|CARGO_TARGET_DIR|\w+_CACHE_(DIR|FOLDER)|S?CCACHE_DIR|COREPACK_HOME)$/;

/** The name of a setting that holds a secret, or that would send a download to a cache of the user's. */
const LEFT_OUT =
  /(token|password|passwd|secret|auth|authident|username|\bkey|keyfile|cache|[-_]?(store|cache|target)-?(dir|folder))["']?\s*$/i;
const XML_SECRETS = /<(servers|proxies)>[\s\S]*?<\/\1>|<(\S*(?:password|token|secret)[^\s>]*)>[^<]*<\/\2>/gi;
const PATH_SETTING =
  /^[^=\n]*(?:links|index|index.url|registry|directory|cafile|cainfo|cert)\s*=\s*["']?(\/[^\s"']+)/gim;

/** The project's settings are read from the user's checkout, since an agent can edit those of a worktree. */
export function readPackageManagers(env: NodeJS.ProcessEnv, checkout: string): PackageAccess {
  const access: PackageAccess = { registries: [], paths: [], copies: {} };
  for (const { hosts, replacedBy, variables, files, otherFiles = [] } of PACKAGE_MANAGERS) {
    const own = files.map((location) => locate(location, env)).filter(isFile);
    for (const file of own) access.copies[file] = withoutCredentials(readTextSync(file));
    const others = otherFiles.map((file) => path.resolve(checkout, file)).filter(isFile);
    const text = [
      ...own.map((file) => access.copies[file]),
      ...others.map((file) => withoutCredentials(readTextSync(file))),
      ...Object.entries(env).flatMap(([name, value = '']) =>
        variables?.test(name) ? `${name}=${value}` : [],
      ),
    ].join('\n');
    const defaults = replacedBy?.test(text) ? [] : hosts.map((host) => ({ host, port: 443 }));
    access.registries.push(
      ...defaults,
      ...addressesIn(text.replace(/^.*(?<!go)proxy["']?\s*[=:\s].*|xmlns\S+|xsi:\w+="[^"]*"/gim, '')),
    );
    access.paths.push(...pathsIn(text));
  }
  return access;
}

/** A job gets one of Tidemill's in the place of each, so that it changes nothing that the user's own tools will run. */
export function cacheFolders(env: NodeJS.ProcessEnv): string[] {
  const moved = Object.entries(env).flatMap(([name, value = '']) =>
    CACHE_VARIABLE.test(name) && path.isAbsolute(value) ? value : [],
  );
  return [...new Set([...CACHES.map((location) => locate(location, env)), ...moved])];
}

/** Comments go too, since people keep old tokens in them. */
export function withoutCredentials(settings: string): string {
  return settings
    .replace(/<!--[\s\S]*?-->/g, '')
    .replace(XML_SECRETS, '')
    .replace(/(?<=:\/\/)[^\s/@]+@/g, '')
    .replace(/(?<=[{,])\s*(token|password|username)\s*=\s*"[^"]*"\s*,?/g, '')
    .split(/\r?\n/)
    .filter((line) => !/^\s*[#;]/.test(line) && !LEFT_OUT.test(line.trim().split(/=|:\s|\s+"/)[0] ?? ''))
    .join('\n');
}

function pathsIn(text: string): string[] {
  const urls = text.match(/file:\/\/\/[^\s"',]+/g) ?? [];
  return [
    ...urls.map((url) => fileURLToPath(url)),
    ...[...text.matchAll(PATH_SETTING)].map(([, file = '']) => file),
  ];
}
