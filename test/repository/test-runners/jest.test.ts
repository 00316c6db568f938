import { linkNodeModules } from '../../support/test-runners.ts';
import { NONE, projectWith } from './project.ts';

const SUITE = `describe('sum', () => {
  test.each([1, 2])('adds %i', () => {});
  test('breaks', () => { throw new Error('no'); });
  test.skip('waits', () => {});
  test.todo('is planned');
  test.failing('is known to fail', () => { throw new Error('no'); });
});`;
const RESULTS = [
  'failed a.test.js sum > breaks',
  'passed a.test.js sum > adds 1',
  'passed a.test.js sum > adds 2',
  'skipped a.test.js sum > is known to fail',
  'skipped a.test.js sum > is planned',
  'skipped a.test.js sum > waits',
];

const jestProject = async (files: Record<string, string>) =>
  projectWith({ 'package.json': '{}', ...files }, await linkNodeModules('jest'));

test.each([
  'npm test -- --coverage -- a.test.js',
  'npx jest --json --outputFile=out.json --reporters=summary; grep -o \'"numPassedTests":.\' out.json',
])('`%s` gives each test, and prints what it would anyway', async (run) => {
  const project = await jestProject({
    'a.test.js': SUITE,
    'reporter.js': "module.exports = class { onRunComplete() { console.error('own reporter'); } };",
    'package.json': JSON.stringify({
      scripts: { test: 'NODE_OPTIONS=--experimental-vm-modules jest' },
      jest: { reporters: ['default', './reporter.js'] },
    }),
  });
  expect((await project.checkUndisturbed(run)).list).toEqual(RESULTS);
});

test('with workers, a retried test counts once, a broken file is one failure, and a nested run adds nothing', async () => {
  const project = await jestProject({
    'broken.test.js': '(',
    'retried.test.js': "jest.retryTimes(1); let n = 0; test('warms up', () => expect(++n).toBe(2));",
    'fixture.js': "test('fixture', () => {});",
    'nested.test.js': `test('spawns', () => {
      const output = require('child_process').execSync('npx jest --json --testRegex fixture', { stdio: 'pipe' });
      expect(JSON.parse(output).numPassedTests).toBe(1);
    });`,
  });
  expect((await project.check('npx jest --maxWorkers=2 --no-cache')).list).toEqual([
    'failed broken.test.js broken.test.js',
    'passed nested.test.js spawns',
    'passed retried.test.js warms up',
  ]);
});

test('a run of no tests differs from no run', async () => {
  const project = await jestProject({ 'a.test.js': "process.exit(0); test('one', () => {});" });
  expect(await project.check('npx jest')).toMatchObject({ verdict: 'green', tests: NONE });
  expect((await project.check('npx jest --passWithNoTests nothing')).tests).toEqual(NONE);
  expect((await project.check('npx jest --version')).tests).toBeUndefined();
});
