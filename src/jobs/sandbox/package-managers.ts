// Where the machine's package managers download from.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Address } from '../../domain/sandbox.ts';
import { isFile, readTextSync } from '../../system/files.ts';
import { addressesIn } from './addresses.ts';
import { belowHome, type Location, resolveLocation } from './locations.ts';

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

/** What each package manager downloads from unless it is told otherwise. */
export const PUBLIC_REGISTRIES = {
  npm: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  python: ['pypi.org', 'files.pythonhosted.org'],
  cargo: ['index.crates.io', 'static.crates.io'],
  go: ['proxy.golang.org', 'sum.golang.org'],
  maven: ['repo.maven.apache.org', 'repo1.maven.org'],
  gradle: ['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
  ruby: ['rubygems.org', 'index.rubygems.org'],
  others: ['api.nuget.org', 'repo.packagist.org', 'repo.hex.pm', 'pub.dev'],
};

const inConfig = (file: string): Location => ['XDG_CONFIG_HOME', '.config', file];

const PACKAGE_MANAGERS: PackageManager[] = [
  {
    hosts: PUBLIC_REGISTRIES.npm,
    replacedBy: /^\s*(npm_config_)?registry\s*=/im,
    variables: /^(npm_config_.*registry|YARN_\w*REGISTRY\w*|COREPACK_NPM_REGISTRY|BUN_CONFIG_REGISTRY)$/i,
    files: [
      ['npm_config_userconfig', '.npmrc'],
      ['NPM_CONFIG_USERCONFIG', '.npmrc'],
      ...['.yarnrc', '.yarnrc.yml', '.bunfig.toml'].map(belowHome),
      inConfig('pnpm/rc'),
    ],
    otherFiles: [
      ...['/etc/npmrc', path.join(process.execPath, '../../etc/npmrc')],
      ...['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml'],
    ],
  },
  {
    hosts: PUBLIC_REGISTRIES.python,
    replacedBy: /^\s*(pip_)?index[-_]url\s*[=:](?!.*\/pypi\.org\b)/im,
    variables: /^(PIP|UV|POETRY|PDM)_\w*(INDEX|URL|LINKS|CERT)$/,
    files: [
      ['PIP_CONFIG_FILE', '.pip/pip.conf'],
      ...['pip/pip.conf', 'uv/uv.toml', 'pypoetry/config.toml', 'pdm/config.toml'].map(inConfig),
    ],
    otherFiles: ['/etc/pip.conf', '/etc/xdg/pip/pip.conf', '/etc/uv/uv.toml', 'uv.toml'],
  },
  {
    hosts: PUBLIC_REGISTRIES.cargo,
    replacedBy: /^\s*replace-with\s*=/m,
    variables: /^CARGO_(REGISTRIES_\w+_INDEX|HTTP_CAINFO)$/,
    files: [
      ['CARGO_HOME', '.cargo', 'config.toml'],
      ['CARGO_HOME', '.cargo', 'config'],
    ],
    otherFiles: ['.cargo/config.toml'],
  },
  {
    hosts: PUBLIC_REGISTRIES.go,
    variables: /^GO(PROXY|SUMDB)$/,
    files: [inConfig('go/env')],
  },
  {
    hosts: [...PUBLIC_REGISTRIES.maven, ...PUBLIC_REGISTRIES.gradle],
    files: [belowHome('.m2/settings.xml')],
  },
  { hosts: PUBLIC_REGISTRIES.ruby, files: [belowHome('.gemrc')] },
  { hosts: PUBLIC_REGISTRIES.others, files: [] },
  { hosts: [], variables: /^CONDA_CHANNEL_ALIAS$/, files: [belowHome('.condarc')] },
];

/** The name of a setting that holds a secret, or that would send a download to a cache of the user's. */
const LEFT_OUT =
  /(token|password|passwd|secret|auth|authident|username|\bkey|keyfile|cache|[-_]?(store|cache|target)-?(dir|folder))["']?\s*$/i;
const URL_LOGIN = /(?<=:\/\/)[^\s/@]+@/g;
const XML_SECRETS = /<(servers|proxies)>[\s\S]*?<\/\1>|<(\S*(?:password|token|secret)[^\s>]*)>[^<]*<\/\2>/gi;
const PATH_SETTING =
  /^[^=\n]*(?:links|index|index.url|registry|directory|cafile|cainfo|cert)\s*=\s*["']?(\/[^\s"']+)/gim;

/** The project's settings are read from the user's checkout, since an agent can edit those of a worktree. */
export function readPackageManagers(env: NodeJS.ProcessEnv, checkout: string): PackageAccess {
  const access: PackageAccess = { registries: [], paths: [], copies: {} };
  for (const { hosts, replacedBy, variables, files, otherFiles = [] } of PACKAGE_MANAGERS) {
    const own = files.map((location) => resolveLocation(location, env)).filter(isFile);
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

/** For a confined agent, whose package managers would otherwise ask a registry that it may not reach. */
export function registryVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const chosen = Object.entries(env).filter(([name]) =>
    PACKAGE_MANAGERS.some(({ variables }) => variables?.test(name)),
  );
  return Object.fromEntries(chosen.map(([name, value = '']) => [name, value.replace(URL_LOGIN, '')]));
}

/** Comments go too, since people keep old tokens in them. */
export function withoutCredentials(settings: string): string {
  return settings
    .replace(/<!--[\s\S]*?-->/g, '')
    .replace(XML_SECRETS, '')
    .replace(URL_LOGIN, '')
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
