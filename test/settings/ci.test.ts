import { stringify } from 'yaml';
import { detect } from '../../src/settings/detect/index.ts';
import { type Files, repositoryWith } from './test-checkout.ts';

const SCRIPTS = {
  test: 'npm run spelling:check && vitest run',
  'spelling:check': 'cspell .',
  build: 'tsc -p .',
  lint: 'eslint .',
  'lint:fix': 'eslint --fix .',
  'build:site': 'vite build && netlify deploy',
  'check:remote': 'node check.js $API_TOKEN',
  ci: 'npm run lint && npm test',
  verify: 'run-s build test',
};
const manifest = (scripts: object) =>
  JSON.stringify({ scripts, devDependencies: { typescript: '5', prettier: '3' } });
const PROJECT = { 'package.json': manifest(SCRIPTS), 'package-lock.json': '', 'src/a.ts': '' };

/** One that is only suggested starts with `#`. */
async function checksOf(files: Files) {
  const { ciChecks, unreadCi } = await detect(repositoryWith(files));
  expect(unreadCi).toEqual([]);
  return ciChecks.map(({ run, doubt }) => (doubt ? `# ${run}` : run));
}

const workflow = (steps: (string | object)[], job: object = {}, top: object = {}) => ({
  '.github/workflows/ci.yml': stringify({
    on: ['push'],
    jobs: { main: { ...job, steps: steps.map((run) => (typeof run === 'string' ? { run } : run)) } },
    ...top,
  }),
});

describe('a step of GitHub Actions', () => {
  test.each([
    ['npm ci && npm run build\nnpm run lint # style', ['npm run build', 'npm run lint']],
    ['npx tsc \\\n  --noEmit', ['npx --no-install tsc --noEmit']],
    ['npx prettier --check .', ['npx --no-install prettier --check .']],
    ['npm run lint\nnpx eslint .\nnpm run lint', ['npm run lint']],
    ['npm run ci', ['npm run lint']],
    ['npm run verify', ['npm run build']],
    ['export NODE_ENV=production\nnpm run build', ['NODE_ENV=production npm run build']],
    ['(cd src && npx tsc)\nnpm run lint', ['cd src && npx --no-install tsc', 'npm run lint']],
    ['cat > notes <<EOF\nnpm run build\nEOF\nnpm run lint', ['npm run lint']],
    ['if [ -n "$X" ]; then\n  npm run build\nfi\nnpm run lint', ['npm run lint']],
    ['npx stylelint src', ['# stylelint src']],
    ['./scripts/lint.sh', ['# ./scripts/lint.sh']],
  ])('%j gives %j', async (script, checks) => {
    expect(await checksOf({ ...PROJECT, ...workflow([script]) })).toEqual(checks);
  });

  test.each([
    'npm test',
    'npm run spelling:check',
    'npm run lint:fix',
    'npm run lint -- --fix',
    'npx prettier --write .',
    'npm run build:site',
    'npm run check:remote',
    'npm run build -- --mode ${{ matrix.mode }}',
    'npm run lint || true',
    'npm run lint > report.txt',
    'npm install typescript',
    'npm publish',
    'cd "$RUNNER_TEMP"\nnpm run build',
    { run: 'npm run build', env: { TOKEN: '${{ secrets.TOKEN }}' } },
    { run: 'npm run build', 'continue-on-error': true },
    { run: 'npm run build', if: false },
    { run: 'npm run build', shell: 'pwsh' },
    { run: 'npm run build', 'working-directory': '${{ matrix.package }}' },
    { run: 'npm run build', 'working-directory': '..' },
  ])('%j gives none', async (step) => {
    expect(await checksOf({ ...PROJECT, ...workflow([step]) })).toEqual([]);
  });
});

test.each([
  ['a workflow for tags', {}, { on: { push: { tags: ['v*'] } } }, []],
  ['a workflow on a schedule', {}, { on: 'schedule' }, []],
  ['a deployment', { environment: 'production' }, {}, []],
  ['a job on Windows', { 'runs-on': 'windows-latest' }, {}, []],
  ['a job with secrets', { env: { KEY: '${{ secrets.KEY }}' } }, {}, ['# npm run build']],
])('the build of %s', async (_, job, top, checks) => {
  expect(await checksOf({ ...PROJECT, ...workflow(['npm run build'], job, top) })).toEqual(checks);
});

test('a command runs in its working directory, and is only suggested where set-up does not reach', async () => {
  const steps = [
    'npm run lint',
    { run: 'go vet ./...', 'working-directory': './api/' },
    { run: 'npm run build', 'working-directory': 'docs' },
  ];
  const files = {
    'web/package.json': manifest(SCRIPTS),
    'docs/package.json': manifest(SCRIPTS),
    'api/go.mod': '',
    'api/a_test.go': '',
    ...workflow(steps, { defaults: { run: { 'working-directory': 'web' } } }),
  };
  expect(await checksOf(files)).toEqual([
    'cd web && npm run lint',
    'cd api && go vet ./...',
    '# cd docs && npm run build',
  ]);
});

test.each([
  [
    'Cargo',
    { 'Cargo.toml': '' },
    [
      'cargo build --verbose',
      'cargo fmt',
      'cargo fmt --all -- --check',
      { run: 'cargo doc', env: { RUSTDOCFLAGS: '-D warnings' } },
    ],
    ['cargo fmt --all -- --check', "RUSTDOCFLAGS='-D warnings' cargo doc"],
  ],
  [
    'Go',
    {
      'go.mod': '',
      'a_test.go': '',
      Makefile: 'vet:\n\t@go vet ./...\nlint: tools\n\trevive\ntools:\n\tgo install a@v1\n',
    },
    ['go build ./...', 'make vet', 'make lint', 'if [ -n "$(gofmt -l .)" ]; then exit 1; fi'],
    ['make vet', 'test -z "$(gofmt -l .)"'],
  ],
  [
    'uv',
    {
      'uv.lock': '',
      'pyproject.toml': '[dependency-groups]\ndev = ["ruff>=1"]\ntyping = ["mypy"]',
      'test_a.py': '',
    },
    [
      { uses: 'astral-sh/ruff-action@v3' },
      'uv run --locked ruff format --check',
      'uv run --group typing mypy src',
    ],
    ['uv run --no-sync ruff check', 'uv run --no-sync ruff format --check', '# mypy src'],
  ],
  [
    'pip',
    { 'requirements.txt': 'flake8==7\n', 'test_a.py': '' },
    ['python -m flake8 .', 'flake8 . --exit-zero', 'tox -e lint'],
    ['.venv/bin/flake8 .', '# tox -e lint'],
  ],
])('the checks of a project with %s', async (_, files, steps, checks) => {
  expect(await checksOf({ ...files, ...workflow(steps) })).toEqual(checks);
});

test('each target of one make command counts by itself', async () => {
  const Makefile = 'build:\n\techo built\nlint:\n\techo clean\ntest:\n\techo tested\n';
  expect(await checksOf({ Makefile, ...workflow(['make build lint test']) })).toEqual([
    'make build',
    'make lint',
  ]);
});

test.each(['.gitea', '.forgejo'])('the workflows in %s are read', async (folder) => {
  const [definition = ''] = Object.values(workflow(['npm run lint']));
  expect(await checksOf({ ...PROJECT, [`${folder}/workflows/ci.yaml`]: definition })).toEqual([
    'npm run lint',
  ]);
});

test("GitLab's includes, templates, anchors and references are followed", async () => {
  const definition = `
include: [{ local: /ci/*.yml }, { template: Security/SAST.gitlab-ci.yml }]
.style: &style
  script: [npx prettier --check .]
.unused: { script: [npx tsc -b] }
style: { <<: *style }
types:
  extends: .in-src
  script: npx tsc
build:
  script:
    - !reference [.building, script]
optional: { script: npx tsc --strict, allow_failure: true }
ship: { script: npx tsc -p ship, environment: production }
`;
  const included =
    '.in-src: { before_script: [cd src] }\n.building: { script: [npm ci, npm run build] }\nlint: { script: npm run lint }\n';
  expect(await checksOf({ ...PROJECT, '.gitlab-ci.yml': definition, 'ci/more.yml': included })).toEqual([
    'npx --no-install prettier --check .',
    'cd src && npx --no-install tsc',
    'npm run build',
    'npm run lint',
  ]);
});

test("CircleCI's commands and working directories are followed", async () => {
  const definition = `
commands:
  style: { steps: [{ run: npm run lint }] }
jobs:
  build:
    working_directory: ~/repo
    steps:
      - checkout
      - style
      - run: { command: npx tsc, working_directory: ~/repo/src }
      - run: npm run build -- << parameters.mode >>
  inner:
    working_directory: ~/repo/src
    steps: [{ checkout: { path: ~/repo } }, { run: npx prettier -c . }]
`;
  expect(await checksOf({ ...PROJECT, '.circleci/config.yml': definition })).toEqual([
    'npm run lint',
    'cd src && npx --no-install tsc',
    'cd src && npx --no-install prettier -c .',
  ]);
});

test.each([
  '',
  '- 1',
  'on: push\njobs: { a: 1, b: { steps: [1, null, { run: 2, env: 3 }] } }',
  'a: { extends: a, script: [[a, script]] }',
])('the definition %j gives no checks', async (text) => {
  const files = ['.github/workflows/ci.yml', '.gitlab-ci.yml', '.circleci/config.yml'].map((file) => [
    file,
    text,
  ]);
  expect(await checksOf({ ...PROJECT, ...Object.fromEntries(files) })).toEqual([]);
});
