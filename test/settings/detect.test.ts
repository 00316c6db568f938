import { detect } from '../../src/settings/detect/index.ts';
import { starterSettings } from '../../src/settings/starter-files.ts';
import { loadSettings } from '../support/settings.ts';
import { repositoryWith, write } from './test-checkout.ts';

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
