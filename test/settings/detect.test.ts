import path from 'node:path';
import { subjectWarning } from '../../src/settings/detect/commit-convention.ts';
import { detect } from '../../src/settings/detect/index.ts';
import { filesOfRepository } from '../../src/settings/detect/repository-files.ts';
import { starterSettings } from '../../src/settings/starter-files.ts';
import { loadSettings } from '../support/settings.ts';
import { git, repositoryWith, write } from './test-checkout.ts';

const manifest = (fields = {}) =>
  JSON.stringify({ scripts: { test: 'jest' }, devDependencies: {}, ...fields });
const JAVASCRIPT = { 'package.json': manifest() };
const VENV = expect.stringContaining('python3 -m venv');

test.each([
  ['npm', { ...JAVASCRIPT, 'package-lock.json': '', Makefile: 'test:\n' }, ['npm ci'], ['npm test']],
  ['npm with no lockfile', JAVASCRIPT, ['npm install --no-package-lock'], ['npm test']],
  [
    'npm with no tests',
    { 'package.json': '{"scripts":{"test":"echo no test specified","build":"tsc"}}' },
    [],
    ['npm run build'],
  ],
  ['a broken manifest', { 'package.json': '{' }, [], [expect.stringContaining('node --check')]],
  ['pnpm', { ...JAVASCRIPT, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile'], ['pnpm test']],
  ['yarn', { ...JAVASCRIPT, 'yarn.lock': '__metadata:\n' }, ['yarn install --immutable'], ['yarn test']],
  [
    'uv',
    { 'uv.lock': 'name = "pytest"', 'pyproject.toml': '', 'test_a.py': '' },
    ['uv sync --locked'],
    ['uv run --no-sync python -m pytest'],
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[tool.poetry]', 'tests/test_a.py': '' },
    ['poetry install --no-interaction'],
    ['poetry run python -m unittest discover -s tests'],
  ],
  [
    'pip',
    {
      'pyproject.toml': '[project.optional-dependencies]\ntest = []',
      'requirements-dev.txt': '',
      'test_a.py': '',
    },
    [VENV, ".venv/bin/pip install -r requirements-dev.txt -e '.[test]' pytest"],
    ['.venv/bin/python -m pytest'],
  ],
  ['Cargo', { 'Cargo.toml': '', 'Cargo.lock': '' }, ['cargo fetch --locked'], ['cargo test']],
  ['Go with no tests', { 'go.mod': '' }, ['go mod download'], ['go vet ./...']],
  ['Maven', { 'pom.xml': '', mvnw: '', 'src/test/A.java': '' }, [], ['./mvnw --batch-mode test']],
  ['Gradle', { 'build.gradle.kts': '', 'app/src/test/A.kt': '' }, [], ['gradle --no-daemon test']],
  ['make', { Makefile: 'all:\ncheck: all\n' }, [], ['make check']],
  [
    'two languages',
    { ...JAVASCRIPT, 'go.mod': '', 'a_test.go': '' },
    ['npm install --no-package-lock', 'go mod download'],
    ['npm test', 'go test ./...'],
  ],
  [
    'a workspace with no test script of its own',
    {
      'package.json': '{}',
      'pnpm-workspace.yaml': '',
      'pnpm-lock.yaml': '',
      'libs/a/package.json': manifest(),
    },
    ['pnpm install --frozen-lockfile'],
    ['pnpm --recursive --if-present test'],
  ],
  [
    'Django',
    { 'requirements.txt': '', 'manage.py': '', 'shop/tests.py': '' },
    [VENV, expect.anything()],
    ['.venv/bin/python manage.py test'],
  ],
  [
    'parts in folders',
    {
      'api/go.mod': '',
      'api/a_test.go': '',
      'web/package.json': manifest(),
      'web/package-lock.json': '',
      'docs/requirements.txt': '',
    },
    ['cd api && go mod download', 'cd web && npm ci'],
    ['cd api && go test ./...', 'cd web && npm test'],
  ],
  ['nothing known', {}, [], []],
])('the settings for %s load, with its commands', async (_, files, setup, checks) => {
  const root = repositoryWith(files);
  write(root, { 'tidemill.yaml': starterSettings(await detect(root)) });
  const settings = await loadSettings(root);
  expect([settings.setup, settings.checks].map((steps) => steps.map(({ run }) => run))).toEqual([
    setup,
    checks,
  ]);
  expect(settings.budget).toMatchObject({ usd: 20, calls: 200 });
});

test("commit hooks' linters are suggested without their fixes", async () => {
  const root = repositoryWith({
    'package.json': manifest({
      'lint-staged': { '*.js': ['eslint --fix', 'prettier --write', 'tsc --noEmit', 'git add'] },
    }),
    '.husky/pre-commit':
      '. "$(dirname "$0")/_/husky.sh"\nnpx lint-staged\nnpm run typecheck || exit 1\nnpm run format\ncargo fmt --all\ngofmt -w .\n',
    'lefthook.yml': 'pre-commit:\n  commands:\n    py:\n      run: ruff check {staged_files}\n',
    '.pre-commit-config.yaml': '',
  });
  expect((await detect(root)).hookChecks).toEqual([
    'npm run typecheck',
    'cargo fmt --check --all',
    'test -z "$(gofmt -l .)"',
    'npx eslint .',
    'npx prettier --check .',
    'npx tsc --noEmit',
    'ruff check .',
    'pre-commit run --all-files',
  ]);
});

test('.env is copied only when it is there and ignored', async () => {
  const copyOf = async (files) => (await detect(repositoryWith(files))).copy;
  expect(await copyOf({ '.env': '', '.gitignore': '.env' })).toEqual(['.env']);
  expect(await copyOf({ '.env': '' })).toEqual([]);
  expect(await copyOf({ '.gitignore': '.env' })).toEqual([]);
});

const inPackage = (files: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`apps/a/${name}`, text]));
const JVM_TEST = { 'src/test/A.java': '' };

test.each([
  [
    'its own lockfile',
    { ...JAVASCRIPT },
    { ...JAVASCRIPT, 'package-lock.json': '' },
    ['cd apps/a && npm ci'],
    'cd apps/a && npm test',
  ],
  [
    'a pnpm workspace',
    { ...JAVASCRIPT, 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '' },
    JAVASCRIPT,
    ['pnpm install --frozen-lockfile'],
    'cd apps/a && pnpm test',
  ],
  [
    'a workspace below the root',
    { 'apps/package.json': manifest({ workspaces: ['*'] }), 'apps/package-lock.json': '' },
    JAVASCRIPT,
    ['cd apps && npm ci'],
    'cd apps && cd a && npm test',
  ],
  [
    "only its workspace's tests",
    { 'package.json': manifest({ workspaces: ['apps/*'] }), 'yarn.lock': '' },
    { 'package.json': '{}' },
    ['yarn install --frozen-lockfile'],
    'yarn test',
  ],
  [
    'a uv workspace',
    { 'pyproject.toml': '[tool.uv.workspace]', 'uv.lock': 'name = "pytest"' },
    { 'pyproject.toml': '', 'test_a.py': '' },
    ['cd apps/a && uv sync --locked --all-packages'],
    'cd apps/a && uv run --no-sync python -m pytest',
  ],
  [
    'a Maven reactor',
    { 'pom.xml': '<modules>', mvnw: '' },
    { 'pom.xml': '', ...JVM_TEST },
    [],
    './mvnw --batch-mode --projects apps/a --also-make test',
  ],
  [
    'a Gradle build',
    { 'settings.gradle': '', gradlew: '' },
    { 'build.gradle': '', ...JVM_TEST },
    [],
    './gradlew --no-daemon --project-dir apps/a test',
  ],
])('a package with %s gets its own commands', async (_, atRoot, own, setup, check) => {
  const root = repositoryWith({ ...atRoot, ...inPackage({ ...own, 'lib/code': '' }) });
  expect(await detect(root, path.join(root, 'apps/a/lib'))).toMatchObject({
    folder: 'apps/a',
    setup,
    checks: [check],
  });
});

test("a package without a backlog takes the repository's, and never another package's", async () => {
  const todo = '- [ ] Do it\n';
  const root = repositoryWith({ "it's/go.mod": '', 'b/go.mod': '', 'b/TODO.md': todo, 'docs/TODO.md': todo });
  expect(await detect(root, path.join(root, "it's"))).toMatchObject({
    backlogs: ['docs/TODO.md'],
    checks: [String.raw`cd './it'\''s' && go vet ./...`],
  });
});

const warningFor = async (root: string) => subjectWarning(root, await filesOfRepository(root));

test.each([
  ['commitlint', { '.commitlintrc.json': '{}' }, [], /^.commitlintrc.json.*\{subject\}/],
  ['a hook that it ships', { '.husky/commit-msg': 'npx commitlint --edit' }, [], /^A commit-msg hook/],
  ['conventional commits', {}, ['fix: one', 'feat(a)!: two', 'docs: three'], /^Your recent commits/],
  ['tickets', {}, ['AB-1 One', '[AB-2] Two', 'AB-3: Three'], /^Your recent commits/],
  ['no rule', {}, ['fix: one', 'Two', 'Three'], /^none$/],
])('the rule for subjects in a repository with %s', async (_, files, messages, warning) => {
  const root = repositoryWith(files);
  for (const message of messages) git(root, 'commit', '--allow-empty', '-m', message);
  expect((await warningFor(root)) ?? 'none').toMatch(warning);
});

test('sign-offs are noticed', async () => {
  const root = repositoryWith({});
  expect((await detect(root)).signsOff).toBe(false);
  for (const subject of ['One', 'Two', 'Three'])
    git(root, 'commit', '--allow-empty', '--signoff', '-m', subject);
  expect((await detect(root)).signsOff).toBe(true);
});

test('installed hooks are read, wherever git looks for them', async () => {
  const root = repositoryWith({});
  write(root, { '.git/hooks/pre-commit': 'ruff check .', 'my hooks/commit-msg': 'exit 1' });
  expect([(await detect(root)).hookChecks, await warningFor(root)]).toEqual([['ruff check .'], undefined]);
  git(root, 'config', 'core.hooksPath', 'my hooks');
  expect([(await detect(root)).hookChecks, await warningFor(root)]).toEqual([
    [],
    expect.stringMatching('hook'),
  ]);
});
