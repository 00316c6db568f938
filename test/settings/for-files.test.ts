import { spawnSync } from 'node:child_process';
import { readdirSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../src/domain/text.ts';
import { detect } from '../../src/settings/detect/index.ts';
import { starterSettings } from '../../src/settings/starter-files.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { need } from '../support/needs.ts';
import { loadSettings } from '../support/settings.ts';
import { type Files, folderWith, repositoryWith, write } from './test-checkout.ts';

const JEST = '--coverage=false --runTestsByPath {files}';
const withScripts = (scripts: object, more = {}) => ({
  'package.json': JSON.stringify({ scripts, ...more }),
});

async function forFilesIn(root: string) {
  write(root, { 'tidemill.yaml': starterSettings(await detect(root)) });
  return (await loadSettings(root)).checks[0].forFiles;
}

const forFilesOf = (files: Files) => forFilesIn(repositoryWith({ 'test/a.js': '', ...files }));

test.each([
  ['node --test', 'node --test {files}'],
  ['node --import tsx --test "test/**/*.ts"', 'node --import tsx --test {files}'],
  ['node --test --experimental-test-coverage --test-coverage-lines 90 test/', 'node --test {files}'],
  ['eslint . && tsc --noEmit && c8 --lines 90 tsx --test test/*.ts', 'npx --no-install tsx --test {files}'],
  [
    'cross-env NODE_OPTIONS="--a --b" TZ=UTC jest -c unit.json --coverage test',
    `NODE_OPTIONS="--a --b" TZ=UTC npx --no-install jest -c unit.json ${JEST}`,
  ],
  [
    'node --experimental-vm-modules node_modules/.bin/jest --watchAll',
    `node --experimental-vm-modules node_modules/.bin/jest ${JEST}`,
  ],
  ['vitest', 'npx --no-install vitest run {files} --coverage.enabled=false'],
  [
    'npm run lint && vitest watch --coverage --config v.ts',
    'npx --no-install vitest run {files} --config v.ts --coverage.enabled=false',
  ],
  ['./node_modules/.bin/mocha -r tsx --exit test/', 'npx --no-install mocha {files} -r tsx --exit'],
  ["nyc tape 'test/**/*.js'", 'npx --no-install tape {files}'],
])('the script `%s` gives `%s`', async (test, expected) => {
  expect(await forFilesOf(withScripts({ test }))).toBe(expected);
});

test.each([
  'tsc && node --test',
  'node --test dist/',
  'node test/all.js',
  'node test/all.js --test',
  'jest && playwright test',
  'jest --unheard-of word',
  'jest | tee log',
  'jest --config $CONFIG',
  'cd app && jest',
  'dotenv -e .env.test -- jest',
  'nyc --require ts-node/register mocha',
  'npm test',
  'ava',
])('the script `%s` gives none', async (test) => {
  expect(await forFilesOf(withScripts({ test }))).toBeUndefined();
});

test('scripts are followed, and pnpm starts its own programs', async () => {
  const scripts = { pretest: 'pnpm lint', test: 'pnpm run unit', unit: 'jest', lint: 'a | b' };
  expect(await forFilesOf({ ...withScripts(scripts), 'pnpm-lock.yaml': '' })).toBe(`pnpm exec jest ${JEST}`);
});

test.each([
  ['a build before the tests', withScripts({ pretest: 'tsc', test: 'jest' })],
  ["Mocha's own list of files", withScripts({ test: 'mocha' }, { mocha: { spec: 'test' } })],
  ["Yarn's Plug'n'Play", { ...withScripts({ test: 'jest' }), 'yarn.lock': '__metadata:\n' }],
  ['a package in a folder', { 'api/go.mod': '', 'api/a_test.go': '' }],
  ['unittest', { 'pyproject.toml': '[tool.poetry]', 'test_a.py': '' }],
  ['Cargo', { 'Cargo.toml': '' }],
])('there is none with %s', async (_, files) => {
  expect(await forFilesOf(files)).toBeUndefined();
});

test.each([
  ['pyproject.toml', '[tool.pytest.ini_options]\naddopts = [\n"-q",\n"--cov=a",\n]', true],
  ['pyproject.toml', '[tool.pytest.ini_options]\naddopts = """\n-q\n--cov\n"""', true],
  ['setup.cfg', '[tool:pytest]\naddopts =\n  -q\n  --cov-fail-under=90', true],
  ['pytest.ini', '[pytest]\naddopts = -q\n  # --cov\n', false],
  ['tox.ini', '[pytest]\naddopts = -q\n[testenv]\ncommands = pytest --cov', false],
])("whether pytest's coverage is switched off for %s with %j: %s", async (file, text, isOff) => {
  expect(await forFilesOf({ 'requirements.txt': '', 'test_a.py': '', [file]: text })).toBe(
    `.venv/bin/python -m pytest${isOff ? ' --no-cov' : ''} {files}`,
  );
});

describe('with the real runner, only the named files run', () => {
  const javascript = (name: string) =>
    `test('t', () => require('fs').writeFileSync(process.env.RAN + '/${name}', process.env.NEEDED));`;
  const nodeTest = (name: string) => `const { test } = require('node:test'); ${javascript(name)}`;
  const python = (name: string) =>
    `import os\ndef test_it(): open(os.environ['RAN'] + '/${name}', 'w').close()\n`;
  const go = (name: string) =>
    `package p\nimport ("os"; "testing")\nfunc TestIt(t *testing.T) { os.WriteFile(os.Getenv("RAN") + "/${name}", nil, 0600) }\n`;
  const scripts = ['test/a.test.js', "test/it's (b).test.js", 'test/more/test/a.test.js'];
  const floor = {
    jest: {
      collectCoverage: true,
      collectCoverageFrom: ['lib.js'],
      coverageThreshold: { global: { lines: 100 } },
    },
  };

  test.each([
    ['node:test', withScripts({ test: 'NEEDED=1 node --test test/' }), scripts, nodeTest],
    [
      'jest',
      { ...withScripts({ test: 'NEEDED=1 jest --ci test' }, floor), 'lib.js': 'untested();' },
      scripts,
      javascript,
    ],
    [
      'jest by its path',
      withScripts({ test: 'NEEDED=1 node --experimental-vm-modules node_modules/jest/bin/jest.js' }),
      scripts,
      javascript,
    ],
    [
      'pytest',
      { 'requirements.txt': '', '.venv/bin/python': '#!/bin/sh\nshift 2; exec pytest "$@"\n' },
      ['test_a.py', 'my tests/test_b.py', 'test_c.py'],
      python,
    ],
    ['go', { 'go.mod': 'module example.com/m\n' }, ['a_test.go', "b/it's a_test.go", 'b/c/c_test.go'], go],
  ])('%s', async (runner, project, files, source) => {
    if (runner === 'pytest' || runner === 'go') need(runner);
    const tests = Object.fromEntries(files.map((file, index) => [file, source(String(index))]));
    const [root, ran] = [repositoryWith({ ...project, ...tests }), folderWith()];
    const command = (await forFilesIn(root))!.replace(
      '{files}',
      files.slice(0, 2).map(shellQuoted).join(' '),
    );
    symlinkSync(realpathSync(packageFile('node_modules')), path.join(root, 'node_modules'));

    const result = spawnSync('sh', ['-c', command], {
      cwd: root,
      env: { ...process.env, RAN: ran },
      encoding: 'utf8',
    });
    expect(result).toMatchObject({ status: 0 });
    expect(readdirSync(ran).sort()).toEqual(['0', '1']);
  });
});
