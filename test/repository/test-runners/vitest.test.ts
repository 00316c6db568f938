import { linkNodeModules } from '../../support/test-runners.ts';
import { NONE, projectWith } from './project.ts';

const IMPORT = "import { describe, expect, test } from 'vitest';";
const SUITE = `${IMPORT}
let tries = 0;
describe('sum', () => {
  test('warms up', { retry: 1 }, () => expect(++tries).toBe(2));
  test('breaks', () => { throw new Error('no'); });
  test.skip('waits', () => {});
  test.todo('is planned');
  test.fails('is known to fail', () => { throw new Error('no'); });
});`;
const RESULTS = [
  'failed a.test.js sum > breaks',
  'passed a.test.js sum > warms up',
  'skipped a.test.js sum > is known to fail',
  'skipped a.test.js sum > is planned',
  'skipped a.test.js sum > waits',
];

const vitestProject = async (files: Record<string, string>) =>
  projectWith(
    { 'package.json': '{"type": "module", "scripts": {"test": "vitest run"}}', ...files },
    await linkNodeModules('vitest'),
  );

test.each([
  'npm test -- a.test.js -- more',
  'npx vitest run --reporter=json --outputFile=out.json; grep -o \'"numPassedTests":.\' out.json',
  'npx vitest run -c own.config.js; grep -c "<testcase" out.xml',
])('`%s` gives each test, and prints what it would anyway', async (run) => {
  const project = await vitestProject({
    'a.test.js': SUITE,
    'reporter.js': "export default class { onTestRunEnd() { console.log('own reporter'); } }",
    'own.config.js': `export default { test: { reporters: [
      './reporter.js', { onInit() { console.log('inline'); } }, ['junit', { outputFile: 'out.xml' }],
    ] } };`,
  });
  expect((await project.checkUndisturbed(run)).list).toEqual(RESULTS);
});

test('a broken file is one failure, and a nested run adds nothing', async () => {
  const project = await vitestProject({
    'broken.test.js': '(',
    'fixture.cjs': "require('node:test')('fixture', () => {});",
    'nested.test.js': `${IMPORT} import { execSync } from 'node:child_process';
      test('spawns', () => expect(String(execSync('node --test fixture.cjs'))).toMatch('pass 1'));`,
  });
  expect((await project.check('npm test')).list).toEqual([
    'failed broken.test.js broken.test.js',
    'passed nested.test.js spawns',
  ]);
});

test('a run of no tests differs from no run', async () => {
  const project = await vitestProject({});
  expect((await project.check('npx vitest run --passWithNoTests')).tests).toEqual(NONE);
  expect((await project.check('npx vitest --version')).tests).toBeUndefined();
});
