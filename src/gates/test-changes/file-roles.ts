import QuickLRU from 'quick-lru';
import { isLockfile, isManifest } from '../manifests.ts';

/** `support` is what tests load by name: helpers, fixtures, snapshots. `harness` acts without being asked. */
export type FileRole = 'test' | 'support' | 'harness';

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|cs|fs|php|sh|bash|bats|c|cc|cpp|swift|exs|dart|lua|t)$/;

const TEST_NAME = anyOf(
  /[._-](tests?|spec|cy)\.\w+$/,
  /(^|\/)(test[_-][^/]*|tests?)\.\w+$/,
  /[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$/,
  /(^|\/)Test[A-Z]\w*\.(java|kt)$/,
  /\.bats$|(^|\/)t\/.*\.t$/,
);

// It also matches a link that takes the folder's place.
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|e2e|cypress|\w+Test|[\w.]+\.(Unit|Integration)?Tests?|Tests)(\/|$)/;

const SUPPORT = anyOf(
  /(^|\/)(_*fixtures?_*|_*snapshots_*|test[_-]?(data|utils?|helpers?|support)|goldens?|cassettes)(\/|$)/i,
  /(^|\/)test[_-]?(utils?|helpers?)\.\w+$/i,
  /\.(snap|snapshot|golden|ambr|feature|(approved|verified)\.\w+)$/,
);

const EXPECTED_OUTPUT = /(^|[/._-])expected([/._-]|$)/i;

const HARNESS = anyOf(
  // JavaScript
  /(^|\/)(jest|vitest|playwright|cypress|karma|ava|wdio|babel|eslint)[.-]([\w-]+\.)*(config|conf|setup|workspace)(\.[\w-]+)+$/,
  /(^|\/)\.(mocharc|nycrc|c8rc|taprc|babelrc|swcrc|eslintrc|eslintignore|prettierignore|pnpmfile)(\.\w+)?$/,
  /(^|\/)(setup-?[Tt]ests\.\w+|mocha\.opts|jasmine\.json|bunfig\.toml|turbo\.json|node\.config\.json)$/,
  /(^|\/)(__mocks__|node_modules)(\/|$)/,
  // Python, where a module in the current folder can also stand in for the runner
  /(^|\/)(conftest\.py|(site|user)customize(\.pyc?|\/.*)|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc)$/,
  /(^|\/)(\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|[^/]+\.pyc)$/,
  /^(src\/)?((unittest|_?pytest|doctest)(\.py$|\/|$)|[^/]+\.pth$)/,
  // Rust, Go, Java, Ruby, C#, PHP
  /(^|\/)(\.cargo\/config(\.toml)?|\.config\/nextest\.toml|\.?clippy\.toml|\.golangci\.\w+)$/,
  /(^|\/)(\.mvn\/\w+\.(config|xml)|junit-platform\.properties|testng\.xml)$/,
  /(^|\/)(\.rspec|\.simplecov|\.rubocop\.yml|Rakefile|(spec|rails|test)_helper\.rb)$/,
  /(\.runsettings|(^|\/)(xunit\.runner\.json|Directory\.Build\.rsp))$/,
  /(^|\/)(phpunit(\.dist)?\.xml(\.dist)?|Pest\.php|phpstan\.neon(\.dist)?|\.shellspec)$/,
);

// Every story asks about every file of the repository.
const knownRoles = new QuickLRU<string, FileRole | 'none'>({ maxSize: 250_000 });

/** What a file is to the tests, going by its path alone. */
export function roleOf(path: string): FileRole | undefined {
  let role = knownRoles.get(path);
  if (role === undefined) knownRoles.set(path, (role = roleByName(path) ?? 'none'));
  return role === 'none' ? undefined : role;
}

function roleByName(path: string): FileRole | undefined {
  if (HARNESS.test(path)) return 'harness';
  if (isManifest(path) || isLockfile(path)) return undefined;
  if (SUPPORT.test(path) || (EXPECTED_OUTPUT.test(path) && !CODE.test(path))) return 'support';
  if (isNamedAsTest(path)) return 'test';
  if (!TEST_FOLDER.test(path)) return undefined;
  if (CODE.test(path)) return 'test';
  // Specifications in prose share the name `specs`.
  return /(^|\/)specs?\/.*\.md$/.test(path) ? undefined : 'support';
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}

export function isProse(path: string): boolean {
  return /\.(mdx?|rst|adoc)$/.test(path);
}

export function isNamedAsTest(path: string): boolean {
  return CODE.test(path) && TEST_NAME.test(path);
}

function anyOf(...patterns: RegExp[]): { test(path: string): boolean } {
  return { test: (path) => patterns.some((pattern) => pattern.test(path)) };
}
