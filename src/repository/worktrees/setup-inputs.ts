import type { Settings } from '../../domain/settings.ts';
import { digest } from '../../system/files.ts';
import { matcherOf } from './find-files.ts';

const MANIFESTS = {
  tools: '.gitmodules .tool-versions mise.toml .mise.toml flake.nix flake.lock',
  npm: 'package.json package-lock.json npm-shrinkwrap.json .npmrc .nvmrc yarn.lock .yarnrc.yml',
  javascript: 'pnpm-lock.yaml pnpm-workspace.yaml bun.lock bun.lockb deno.json deno.jsonc deno.lock',
  pip: 'setup.py setup.cfg *requirements*.txt *requirements*.in requirements/*.txt constraints.txt',
  python: 'pyproject.toml Pipfile Pipfile.lock poetry.lock uv.lock pdm.lock .python-version',
  conda: 'environment.yml environment.yaml pixi.toml pixi.lock',
  rust: 'Cargo.toml Cargo.lock rust-toolchain rust-toolchain.toml',
  go: 'go.mod go.sum go.work go.work.sum',
  ruby: 'Gemfile Gemfile.lock *.gemspec .ruby-version',
  php: 'composer.json composer.lock',
  jvm: 'pom.xml *.gradle *.gradle.kts gradle.lockfile libs.versions.toml build.sbt deps.edn',
  dotnet: '*.csproj *.fsproj *.vbproj packages.lock.json Directory.Packages.props global.json',
  apple: 'Package.swift Package.resolved Podfile Podfile.lock',
  others: 'mix.exs mix.lock pubspec.yaml pubspec.lock conanfile.* vcpkg.json stack.yaml *.cabal renv.lock',
};

// One expression and not a hundred globs, since it is tried on every tracked path in every prepare.
const NAMES = Object.values(MANIFESTS).join(' ').replaceAll('.', '\\.').replaceAll('*', '[^/]*');
const MANIFEST = new RegExp(`(^|/)(${NAMES.replaceAll(' ', '|')})$`);

/** For each set-up command, a digest of the command and its inputs. */
export function fingerprintsOf(
  { setup, sandbox }: Settings,
  files: { path: string; blob: string }[],
): string[] {
  return setup.map((command, position) => {
    const isInput = inputsOf(command);
    const inputs = files.filter(({ path }) => isInput(path)).map(({ path, blob }) => `${blob} ${path}`);
    // A confined command has other caches, and may have passed over what it was refused.
    const place = sandbox && command.sandbox !== false ? [JSON.stringify(sandbox)] : [];
    return digest([position, command.run, ...place, ...inputs.sort()].join('\0'));
  });
}

export function isPackageFile(path: string): boolean {
  return MANIFEST.test(path);
}

export function inputsOf({ inputs }: Settings['setup'][number]): (path: string) => boolean {
  return inputs ? matcherOf(inputs) : isPackageFile;
}
