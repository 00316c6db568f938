import { NONE, projectWith } from './project.ts';

const SUITE = `import { describe, it, test } from 'node:test';
describe('sum', () => {
  it('adds', () => {});
  it('breaks', () => { throw new Error('no'); });
  it.skip('waits', () => {});
  it.todo('is planned', () => { throw new Error('not yet'); });
});
test('outer', (t) => t.test('inner', () => {}));
`;
const resultsIn = (file: string) => [
  `failed ${file} sum > breaks`,
  `passed ${file} outer`,
  `passed ${file} outer > inner`,
  `passed ${file} sum > adds`,
  `skipped ${file} sum > is planned`,
  `skipped ${file} sum > waits`,
];
const ONE = "require('node:test')('one', () => {});";

test.each([
  'node --test',
  'cd "my pkg" && npm test',
  'node "my pkg/a.test.mjs"',
  'node --test --test-reporter=spec --experimental-test-coverage',
  'node --test --test-reporter=tap --test-reporter-destination=out.tap; grep -c "not ok" out.tap',
  'node "my pkg/run.mjs"',
])('`%s` gives each test, and prints what it would anyway', async (run) => {
  const project = await projectWith({
    'my pkg/a.test.mjs': SUITE,
    'my pkg/package.json': '{"scripts": {"test": "NODE_OPTIONS=--no-warnings node --test"}}',
    'my pkg/run.mjs': "import { run } from 'node:test'; run({ files: ['my pkg/a.test.mjs'] }).resume();",
  });
  expect((await project.checkUndisturbed(run)).list).toEqual(resultsIn('my pkg/a.test.mjs'));
});

test('a plain script is one test, a file that fails to load is one failure, and an early exit is nothing', async () => {
  const project = await projectWith({
    'plain.test.js': "require('node:assert').ok(true);",
    'empty.test.js': '',
    'throws.test.js': "throw new Error('no');",
    'syntax.test.mjs': "import 'node:test'; (",
    'exits.js': 'process.exit(0);',
    'early.test.js': `require('./exits.js'); ${ONE}`,
    'early.test.mjs': "import './helper.mjs';",
    'helper.mjs': "import './exits.js'; import 'node:test';",
    'within.test.js': "require('node:test')('exits', () => process.exit(0));",
  });
  expect((await project.check('node --test')).list).toEqual([
    'failed syntax.test.mjs syntax.test.mjs',
    'failed throws.test.js throws.test.js',
    'passed plain.test.js plain.test.js',
  ]);
});

test('a run of no tests differs from a command that starts no runner', async () => {
  const project = await projectWith({
    'a.test.js': ONE,
    'empty/a.txt': '',
    'early.js': `process.exit(0); ${ONE}`,
  });
  expect((await project.check('node --test --test-name-pattern=nope')).tests?.passed).toBe(0);
  expect((await project.check('cd empty && node --test')).tests).toEqual(NONE);
  expect((await project.check('node early.js')).tests).toEqual(NONE);
  expect((await project.check('node -p 1')).tests).toBeUndefined();
});

test.each(['node --test a.test.js', 'node a.test.js'])(
  'a runner that a test of `%s` starts adds nothing',
  async (run) => {
    const project = await projectWith({
      'fixture.js': ONE,
      'a.test.js': `require('node:test')('spawns', () => {
      const { NODE_TEST_CONTEXT, ...env } = process.env;
      require('assert').equal(env.NODE_OPTIONS, undefined);
      require('assert').match(String(require('child_process').execSync('node --test fixture.js', { env })), /pass 1/);
    });`,
    });
    expect((await project.check(run)).list).toEqual(['passed a.test.js spawns']);
  },
);
