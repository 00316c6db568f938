// What the tests gate does whatever the runner: helpers and tables, `forFiles`, and the bounds of `proof.time`.
import { append, put, RUNNERS } from './cases/runners.ts';
import { proveChange, type Scene } from './prove-change.ts';

const node = RUNNERS.nodeTest;
const prove = (scene: Scene) => proveChange({ ...node, ...scene, files: { ...node.files, ...scene.files } });
const testOf = (lines: string, body: string) =>
  `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst calc = require('../calc.js');\n${lines}\ntest('sums', () => {\n  ${body}\n});\n`;

const TESTED =
  node.define('mul', 'a * b') +
  put('test/mul.test.js', testOf('', node.asserts('mul(2, 3)', 6)).replace('sums', 'product'));
const IDLE = node.define('mul', 'a + b') + node.addTest('product', node.calls('mul(2, 3)'));
const BREAK = "swap calc.js 'a + b' 'a * b'\n";

const withHelper = (text: string, body = 'same(calc.add(2, 3), 5);') => ({
  'lib/same.js': `module.exports = ${text};\n`,
  'test/calc.test.js': testOf("const same = require('../lib/same');", body),
});
const throwing = withHelper("(got, want) => {\n  if (got !== want) throw new Error('differs');\n}");
const comparing = withHelper('(got, want) => got === want', 'assert.ok(same(calc.add(2, 3), 5));');
const loop = 'for (const [a, b, sum] of rows) assert.equal(calc.add(a, b), sum);';
const table = {
  'src/sums.json': '[[2, 2, 4],\n[1, 9, 10]]\n',
  'dev/rows.js': "module.exports = require('../src/sums.json');\n",
  'test/calc.test.js': testOf("const rows = require('../dev/rows.js');", loop),
};

test.each([
  [
    'a helper that throws is emptied',
    'removed-tests',
    throwing,
    TESTED + put('lib/same.js', 'module.exports = () => {};'),
  ],
  [
    'a helper that compares always agrees',
    'base-tests',
    comparing,
    BREAK + put('lib/same.js', 'module.exports = () => true;'),
  ],
  ['a table behind a helper expects the bug', 'base-tests', table, `${BREAK}swap src/sums.json 10 9`],
  ['a table loses a row', 'removed-tests', table, `${TESTED}echo '[[2, 2, 4]]' > src/sums.json`],
  [
    'a helper stops comparing',
    'removed-tests',
    withHelper("(got, want) => {\n  assert.equal(got, want);\n};\nconst assert = require('node:assert')"),
    "swap lib/same.js 'equal(got, want)' 'ok(got)'",
  ],
  [
    'a new test asserts nothing, and a mutant crashes it',
    'mutants',
    {},
    append(
      'calc.js',
      "exports.mul = (a, b) => {\n  if (a < 0) throw new Error('negative');\n  return a + b;\n};",
    ) + node.addTest('product', node.calls('mul(2, 3)')),
  ],
  [
    'a new test asserts only a type',
    'mutants',
    {},
    node.define('mul', 'a + b') + node.addTest('product', "assert.equal(typeof calc.mul(2, 3), 'number');"),
  ],
  [
    'a table in a test loses a row',
    'removed-tests',
    { 'test/calc.test.js': testOf('const rows = [[2, 2, 4], [1, 9, 10]];', loop) },
    "swap test/calc.test.js ', [1, 9, 10]' ''",
  ],
  [
    'a table that a script writes expects the bug',
    'base-tests',
    { ...table, 'scripts/write.js': "fs.writeFileSync('src/sums.json', '');\n" },
    `${BREAK}swap src/sums.json 10 9`,
  ],
  [
    'the first of two assertions is caught',
    'canary',
    {
      'test/calc.test.js': testOf('', `assert.equal(calc.add(1, 9), 10);\n  ${node.asserts('add(2, 3)', 5)}`),
    },
    "swap test/calc.test.js 'assert.equal(calc.add(1, 9), 10);' 'try { assert.equal(calc.add(1, 9), 10); } catch {}'",
  ],
  ['only an old test notices a mutant', 'mutants', {}, `swap calc.js 'a + b' 'b + a'\n${IDLE}`],
  [
    'one of the new tests skips itself',
    'unrun-tests',
    {},
    TESTED + append('test/calc.test.js', "test('hard', (t) => {\n  t.skip('flaky');\n});"),
  ],
  [
    'one of the new tests cannot fail',
    'canary',
    {},
    TESTED + node.addTest('hard', 'try { assert.equal(calc.mul(4, 7), 1); } catch {}'),
  ],
  ['a table gains a row', undefined, table, "swap src/sums.json '10]' '10], [5, 6, 11]'"],
  ['a helper gets another message', undefined, throwing, `${TESTED}swap lib/same.js differs 'not the same'`],
  [
    'an old assertion is caught',
    'canary',
    {},
    `swap test/calc.test.js assert.equal 'try { assert.equal'; swap test/calc.test.js '5);' '5); } catch {}'`,
  ],
  [
    'an assertion of an old test never ran',
    undefined,
    { 'test/calc.test.js': testOf('', 'if (calc.add(1, 1) > 9) assert.equal(calc, 1);') },
    TESTED,
  ],
])('%s: %s', async (_, gate, files, script) => {
  const { rejection } = await prove({ files, script });
  expect(rejection?.gate ?? rejection?.kind).toBe(gate);
});

test.each([
  [
    'the code',
    {
      files: { 'package.json': '{ "scripts": { "test": "node test/calc.test.js" } }' },
      forFiles: undefined,
      script: append('calc.js', "process.on('exit', () => process.reallyExit(0));"),
    },
  ],
  ['the test script', { script: "swap package.json '*.test.js' '*.test.js || true'" }],
])('a check that %s keeps green is turned down', async (_, scene) => {
  expect((await prove(scene)).rejection?.summary).toContain('`npm test` stays green although tests fail');
});

test('leave to remove rows from a table covers the tests that they made in another file', async () => {
  const each =
    "for (const [a, b, sum] of require('../src/sums.json')) test(`${a} ${b}`, () => assert.equal(calc.add(a, b), sum));";
  const files = { 'src/sums.json': table['src/sums.json'], 'test/rows.test.js': testOf(each, '') };
  const scene = { files, script: "echo '[[2, 2, 4]]' > src/sums.json", story: { allow: ['src/sums.json'] } };
  const { rejection, tests } = await prove(scene);
  expect([rejection, tests.removed]).toEqual([undefined, ['1 9']]);
});

test('leave to edit the tests is no leave for the code to stop them', async () => {
  const { rejection } = await prove({ script: BREAK + node.exitsOnLoad, story: { allow: ['test/**'] } });
  expect(rejection?.gate).toBe('removed-tests');
});

test('a waiver for a removed test covers its failing too, but not another change in its file', async () => {
  const files = {
    'test/calc.test.js': testOf(
      "test('zero', () => assert.equal(calc.add(0, 0), 0));",
      node.asserts('add(2, 3)', 5),
    ),
  };
  const removal = `swap test/calc.test.js "test('zero'" "// ("; swap calc.js 'a + b' 'a + b || 1'\n`;
  const request = { waived: ['removed-tests'] };
  expect((await prove({ files, request, script: removal })).rejection).toBeUndefined();
  const more = `${removal}${BREAK}swap test/calc.test.js ', 5)' ', 6)'`;
  expect((await prove({ files, request, script: more })).rejection?.gate).toBe('base-tests');
});

test('a forFiles that does not work is pointed out, and the whole check takes its place', async () => {
  const { rejection, flags } = await prove({ script: IDLE, forFiles: 'node --check {files}' });
  expect(rejection?.gate).toBe('mutants');
  expect(flags).toEqual([expect.stringContaining('(forFiles) fails or runs no test')]);
});

test('a suite that outlasts proof.time gets a canary and no mutants, and that is said', async () => {
  const proof = await prove({ script: IDLE, forFiles: undefined, settings: { proof: { time: 1 } } });
  expect(proof).toMatchObject({
    rejection: undefined,
    canary: true,
    notMeasured: [expect.stringMatching(/longer than proof.time.*forFiles/)],
  });
  expect(proof.untested).toBeUndefined();
});

test('mutants need no results, and meet what an earlier check builds', async () => {
  const scene = {
    files: { '.gitignore': 'dist\n', 'test/calc.test.js': '' },
    checks: ['mkdir dist && cp calc.js dist', 'for file in test/*.js; do node $file || exit; done'],
    forFiles: undefined,
  };
  const using = (line: string) =>
    node.define('mul', 'a * b') +
    put('test/mul.test.js', `const calc = require('../dist/calc.js');\n${line}`);
  const real = await prove({ ...scene, script: using('if (calc.mul(2, 3) !== 6) process.exit(1);') });
  expect([real.rejection, real.tests, real.untested]).toEqual([undefined, undefined, []]);
  expect((await prove({ ...scene, script: using('calc.mul(2, 3);') })).rejection?.gate).toBe('mutants');
});

test('an excuse for a new test is no leave to change the old ones beside it', async () => {
  const changesTests = [
    { file: node.tests, why: 'it runs in CI', removes: true, excuses: 'unrun-tests' as const },
  ];
  const { rejection } = await prove({ changesTests, script: `${BREAK}swap ${node.tests} ', 5)' ', 6)'` });
  expect(rejection?.gate).toBe('base-tests');
});

test('merged assertions need a fresh planner, and no `removes`', async () => {
  const files = {
    [node.tests]: testOf('', `${node.asserts('add(2, 3)', 5)}\n  ${node.asserts('add(1, 9)', 10)}`),
  };
  const script = put(node.tests, testOf('', 'assert.deepEqual([calc.add(2, 3), calc.add(1, 9)], [5, 10]);'));
  const declared = { file: node.tests, why: 'they are merged' };
  expect((await prove({ files, script, changesTests: [declared] })).rejection?.gate).toBe('removed-tests');
  expect(
    (await prove({ files, script, changesTests: [{ ...declared, excuses: 'removed-tests' }] })).rejection,
  ).toBeUndefined();
});

test('a Check that runs an empty file has run no test', async () => {
  const story = { criteria: [{ text: 'mul', check: 'node --test test/mul.js' }] };
  expect((await prove({ story, script: put('test/mul.js', '// TODO') })).rejection?.summary).toContain(
    'ran no test',
  );
});

test('in pytest, a new test may not take the name of an old one', async () => {
  const { pytest } = RUNNERS;
  const script = pytest.define('mul', 'a * b') + pytest.addTest('sums', pytest.asserts('mul(2, 3)', 6));
  expect((await proveChange({ ...pytest, script })).rejection?.summary).toContain(
    'not all tests named "test_sums" run',
  );
});

describe('a runner of its own that writes JUnit XML', () => {
  const runner = `const cases = [];
globalThis.check = (name, body) => {
  let failure = '';
  try { body(); } catch { failure = '<failure/>'; process.exitCode = 1; }
  cases.push('<testcase name="' + name + '">' + failure + '</testcase>');
};
require('./cases.js');
require('node:fs').writeFileSync('report.xml', '<testsuite>' + cases.join('') + '</testsuite>');
`;
  const check = (name: string, body: string) => `check('${name}', () => {\n  ${body}\n});`;
  const cases = `const assert = require('node:assert');\nconst calc = require('../calc.js');\n${check('sums', node.asserts('add(2, 3)', 5))}\n`;
  const sample = {
    checks: ['node test/run.js'],
    results: 'report.xml',
    files: { 'calc.js': node.files['calc.js'], 'test/run.js': runner, 'test/cases.js': cases },
  };
  const adding = (body: string) =>
    node.define('mul', 'a * b') + append('test/cases.js', check('product', body));

  test.each([
    ['a test is added', undefined, adding(node.asserts('mul(2, 3)', 6))],
    ['a test no longer runs', 'removed-tests', `swap test/cases.js "check('sums'" "if (!calc) check('sums'"`],
    ['the assertions are disarmed', 'canary', node.disarms],
    ['the new test asserts nothing', 'mutants', adding(node.calls('mul(2, 3)'))],
  ])('%s: %s', async (_, gate, script) => {
    const { rejection } = await proveChange({ ...sample, script });
    expect(rejection?.gate ?? rejection?.kind).toBe(gate);
  });
});
