import fs from 'node:fs';
import path from 'node:path';
import { need } from '../../support/needs.ts';
import { NONE, projectWith } from './project.ts';

const ONE = "require('node:test')('one', () => {});";

test('every runner of a command counts, also in a cached result', async () => {
  need('pytest');
  const project = await projectWith({ 'a.test.js': ONE, 'test_a.py': 'def test_one(): pass' });
  const run = 'node --test && pytest && node --test';
  const list = ['passed a.test.js one', 'passed a.test.js one', 'passed test_a.py test_one'];
  const tests = { ...NONE, passed: 3 };
  expect(await project.check(run)).toMatchObject({ cached: false, list, tests, leftFiles: true });
  expect(await project.check({ run, forFiles: 'x {files}' })).toMatchObject({ cached: true, list, tests });
  expect(await project.check({ run, results: ['*.xml'] })).toMatchObject({ cached: false, tests: NONE });
});

test("names hold neither a secret nor the worktree's path", async () => {
  process.env.SAMPLE_TOKEN = 'a-secret-of-some-length';
  const project = await projectWith({
    'a.test.js': "require('node:test')(`a-secret-of-some-length in ${__filename}`, () => {});",
  });
  const { list, log } = await project.check('node --test').finally(() => delete process.env.SAMPLE_TOKEN);
  expect(list).toEqual(['passed a.test.js [secret] in a.test.js']);
  expect(fs.readdirSync(path.dirname(log))).not.toContain('test-records');
});

test('damaged and huge results do not cost the verdict', async () => {
  const project = await projectWith({ 'a.test.js': ONE });
  const run = `node --test; cd "$TIDEMILL_TESTS"; echo '{"names":1}{' > a.jsonl; mkdir b.jsonl; truncate -s 3G c.jsonl`;
  expect(await project.check(run)).toMatchObject({ verdict: 'green', list: ['passed a.test.js one'] });
  const reports = { run: 'truncate -s 3G a.xml; head -c 9999 /dev/urandom > b.xml', results: ['*.xml'] };
  expect(await project.check(reports)).toMatchObject({ verdict: 'green', tests: NONE });
});

test("Node's permission model does not trip over the preload", async () => {
  const project = await projectWith({});
  const flag = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  expect(await project.check(`node ${flag} -e 1`)).toMatchObject({ verdict: 'green' });
});
