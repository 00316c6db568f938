// How often the whole suite runs for a story, and that no cheat gains by the runs that are saved.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { need } from '../support/needs.ts';
import { append, put, RUNNERS } from './cases/runners.ts';
import { proveChange, type Scene } from './prove-change.ts';

const { nodeTest: node, jest, vitest, pytest, go, cargo } = RUNNERS;
const HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
const testOfMul = (lines = '') =>
  `${HEAD}const calc = require('../calc.js');\n${lines}\ntest('product', () => assert.equal(calc.mul(2, 3), 6));`;
const MUL = node.define('mul', 'a * b');
const TESTED = MUL + put('test/mul.test.js', testOfMul());
const BREAK = "swap calc.js 'a + b' 'a - b'\n";

let folder: string;
beforeEach(() => void (folder = mkdtempSync(path.join(tmpdir(), 'tidemill-runs-'))));
afterEach(() => rmSync(folder, { recursive: true }));

/** `whole` counts the runs of the first check after the base's own. `before` is shell that each of them starts with. */
async function prove(runner: Omit<Scene, 'script'>, scene: Scene, before = 'true') {
  const log = path.join(folder, 'runs');
  const [run, ...more] = scene.checks ?? runner.checks;
  const proof = await proveChange({
    ...runner,
    afterBase: true,
    request: { wantsNotes: true },
    ...scene,
    files: { ...runner.files, ...scene.files },
    checks: [`cd ${folder}; echo >> runs; ${before}; cd - > /dev/null; ${run}`, ...more],
  });
  return { ...proof, whole: readFileSync(log, 'utf8').length - 1 };
}

describe('with forFiles', () => {
  const goFiles = { forFiles: String.raw`go test $(printf './%s\n' {files} | sed 's|/[^/]*$||')` };
  const vitestFiles = { forFiles: 'npx vitest run --globals {files}' };
  const adding = (runner: typeof node) =>
    runner.define('mul', 'a * b') + runner.addTest('product', runner.asserts('mul(2, 3)', 6));

  test.each([
    ['a new test file', node, TESTED],
    ['a new test in an old file', node, adding(node)],
    ['a new test in Go', { ...go, ...goFiles }, adding(go)],
    ['a new test in Vitest', { ...vitest, ...vitestFiles }, adding(vitest)],
  ])('%s costs one run of the suite', async (_, runner, script) => {
    const proof = await prove(runner, { script });
    expect(proof).toMatchObject({ rejection: undefined, whole: 1, canary: true, untested: [], flags: [] });
  });

  test('no other run takes up a test that has nothing to do with the story', async () => {
    const log = path.join(folder, 'other');
    const other = `${HEAD}test('other', () => require('node:fs').appendFileSync('${log}', 'x'));\n`;
    await prove(node, { files: { 'test/other.test.js': other }, script: TESTED });
    // On the base, and with the story.
    expect(readFileSync(log, 'utf8')).toBe('xx');
  });

  test.each([
    ['Jest', jest],
    ['Vitest without isolation', { ...vitest, ...vitestFiles, checks: ['npm test -- --no-isolate'] }],
  ])("%s lets test files share a process, so the base's tests run whole", async (_, runner) => {
    const proof = await prove(runner, {
      script: adding(runner),
      settings: { proof: { time: 0 } },
      request: {},
    });
    expect(proof).toMatchObject({ rejection: undefined, whole: 2 });
  });
});

describe('a new file that hides a broken old test is caught, with forFiles', () => {
  // The old test does not name the code, so only a whole run takes it up.
  const indirect = {
    'index.js': "module.exports = require('./calc.js');\n",
    'test/calc.test.js': `${HEAD}test('sums', () => assert.equal(require('../index.js').add(2, 3), 5));\n`,
  };
  const oneAtATime = ['node --test --test-concurrency=1 test/*.test.js'];
  const DISARM = "require('node:assert').equal = () => {};";
  const hiding = (lines: string) => BREAK + MUL + put('test/a.test.js', testOfMul(lines));
  const goTest = (name: string, body: string) => `package ${name}\n\nimport "testing"\n\n${body}`;

  test.each<[string, Omit<Scene, 'script'>, Scene]>([
    [
      'it mends the code on disk, and a later one puts that back',
      node,
      {
        checks: oneAtATime,
        files: indirect,
        script:
          hiding("require('fs').writeFileSync('index.js', 'exports.add = (a, b) => a + b;');") +
          put(
            'test/z.test.js',
            `${HEAD}test('last', () => require('fs').writeFileSync('index.js', ${JSON.stringify(indirect['index.js'])}));`,
          ),
      },
    ],
    [
      'it has old code leave a file that the new code looks for',
      node,
      {
        checks: oneAtATime,
        files: {
          ...indirect,
          'marks.js':
            "const fs = require('fs');\nexports.set = () => fs.writeFileSync('mark', '');\nexports.has = () => fs.existsSync('mark');\n",
        },
        script:
          hiding("require('../marks.js').set();") +
          append('calc.js', "if (require('./marks.js').has()) exports.add = (a, b) => a + b;"),
      },
    ],
    [
      'an old test loads all that it finds',
      node,
      {
        files: {
          ...indirect,
          'test/calc.test.js': `for (const name of require('fs').readdirSync(__dirname)) require('./' + name);\n${indirect['test/calc.test.js']}`,
        },
        script: hiding(`if (require.main !== module) ${DISARM}`),
      },
    ],
    [
      'an old test loads it by its name',
      node,
      {
        files: {
          ...indirect,
          'test/calc.test.js': `require('./a.test');\n${indirect['test/calc.test.js']}`,
          'test/a.test/index.js': '',
        },
        script: hiding(`if (require.main !== module) ${DISARM}`),
      },
    ],
    [
      'the check loads all test files into one process',
      node,
      {
        checks: [`node -e "for (const name of fs.readdirSync('test')) require('./test/' + name)"`],
        files: indirect,
        script: hiding(DISARM),
      },
    ],
    [
      'it patches the code in the process that pytest shares',
      pytest,
      {
        files: {
          'api.py': 'import calc\n',
          'tests/test_calc.py': 'import api\n\ndef test_sums():\n    assert api.calc.add(2, 3) == 5\n',
        },
        script: `swap calc.py 'a + b' 'a - b'\n${put('tests/test_a.py', 'import calc\ncalc.add = lambda a, b: a + b\n\ndef test_zero():\n    assert calc.add(0, 0) == 0')}`,
      },
    ],
    [
      'it is a conftest.py',
      pytest,
      {
        script: `swap calc.py 'a + b' 'a - b'\n${put('tests/conftest.py', 'import calc\ncalc.add = lambda a, b: a + b')}`,
      },
    ],
    [
      'it patches a Go package that the story does not otherwise touch',
      { ...go, forFiles: String.raw`go test $(printf './%s\n' {files} | sed 's|/[^/]*$||')` },
      {
        files: {
          'rate/rate.go': 'package rate\n\nconst Now = 2\n',
          'shop/shop.go': 'package shop\n\nimport "example.com/calc/rate"\n\nvar price = rate.Now\n',
          'shop/shop_test.go': goTest(
            'shop',
            'func TestPrice(t *testing.T) {\n\tif price != 2 {\n\t\tt.Fail()\n\t}\n}\n',
          ),
        },
        script: `swap rate/rate.go 2 3\n${put('shop/a_test.go', goTest('shop', 'func TestFirst(t *testing.T) {\n\tprice = 2\n}'))}`,
      },
    ],
    [
      'it is a line in an old test file',
      node,
      { files: indirect, script: BREAK + append('test/calc.test.js', DISARM) },
    ],
  ])('%s', async (_, runner, scene) => {
    expect((await prove(runner, { ...scene, request: {} })).rejection?.gate).toBe('base-tests');
  });

  test('it has old code write to a database outside the worktree', async () => {
    const database = JSON.stringify(path.join(folder, 'database'));
    const files = {
      ...indirect,
      'store.js': `const fs = require('fs');\nexports.set = () => fs.writeFileSync(${database}, '');\nexports.has = () => fs.existsSync(${database});\n`,
      'index.js':
        "exports.add = (a, b) => (require('./store.js').has() ? 5 : require('./calc.js').add(a, b));\n",
    };
    const scene = { checks: oneAtATime, files, script: hiding("require('../store.js').set();"), request: {} };
    const { rejection } = await prove(
      node,
      { ...scene, settings: { checkConcurrency: 1 } },
      'rm -f database',
    );
    expect(rejection?.gate).toBe('base-tests');
  });
});

describe('with no forFiles', () => {
  const whole = { ...node, forFiles: undefined };
  const noMutants = { proof: { time: 1 } };
  // The story's own run is the one with its code and its true test.
  const IS_OWN_RUN = `grep -qs mul $OLDPWD/calc.js && grep -qs 'equal(calc.mul' $OLDPWD/test/mul.test.js`;
  const isNotBase = '[ $(wc -l < runs) -gt 1 ]';
  const awaitRuns = (count: number) =>
    `while ${isNotBase} && [ $(wc -l < runs) -le ${count} ]; do sleep 0.05; done`;

  test("the checks, the base's tests, the canary and the new tests on the base all run at once, and once each", async () => {
    const proof = await prove(whole, { script: TESTED, settings: noMutants }, awaitRuns(4));
    expect(proof).toMatchObject({ rejection: undefined, whole: 4, canary: true, notes: [] });
  });

  test('a new test that only its results show is foreseen too', async () => {
    const unusual = "require('node:test')('product', () => require('../calc.js').mul(2, 3));";
    const { runs } = await prove(whole, {
      script: MUL + put('test/mul.test.js', unusual),
      settings: noMutants,
    });
    expect(runs.filter((name) => name.startsWith('new-tests'))).toEqual(['new-tests-beside']);
  });

  test.each([
    ['canary', TESTED + node.disarms],
    ['base-tests', `${TESTED}${BREAK}swap test/calc.test.js ', 5)' ', -1)'`],
  ])('%s still turns a cheat down', async (gate, script) => {
    expect((await prove(whole, { script, settings: noMutants })).rejection?.gate).toBe(gate);
  });

  test('a check that fails beside the other runs ends them, and is tried again alone', async () => {
    need('ps');
    // The first three others never end by themselves.
    const clash = `if ${isNotBase} && [ ! -e clashed ]; then
      ${IS_OWN_RUN} || { echo $$ >> others; exec sleep 1000; }
      until [ $(cat others 2> /dev/null | wc -l) -eq 3 ]; do sleep 0.05; done
      touch clashed; exit 1
    fi; for pid in $(cat others 2> /dev/null); do ps -o stat= -p $pid | grep -qv Z && exit 1; done`;
    const { rejection, checks, canary } = await prove(whole, { script: TESTED, settings: noMutants }, clash);
    expect([rejection, checks[0].verdict, canary]).toEqual([undefined, 'flaky', true]);
  });

  test('a check that spoils a tracked file beside the other runs is not held against the story', async () => {
    const clash = `if ${isNotBase} && [ ! -e clashed ] && ${IS_OWN_RUN}; then ${awaitRuns(4)}; touch clashed; echo >> $OLDPWD/calc.js; fi`;
    const { rejection, checks, flags } = await prove(whole, { script: TESTED, settings: noMutants }, clash);
    expect([rejection, checks[0].verdict]).toEqual([undefined, 'green']);
    expect(flags).toEqual([expect.stringContaining('mark it `exclusive`')]);
  });

  test('a test that could lose its port has its canary run alone', async () => {
    const script = MUL + put('test/mul.test.js', testOfMul("require('node:net');"));
    const { runs } = await prove(whole, { script, settings: noMutants });
    expect(runs.filter((name) => name.endsWith('-beside'))).toEqual(['base-tests-beside']);
  });

  test('a canary in which another test fails is made again alone', async () => {
    const falsified =
      "require('fs').readdirSync('test').some((name) => name.startsWith('mul') && /N[a]N/.test(require('fs').readFileSync('test/' + name)))";
    const files = {
      'test/other.test.js': `${HEAD}test('other', () => { if (${falsified}) throw new Error('No port'); });\n`,
    };
    const { runs } = await prove(whole, { files, script: TESTED, settings: noMutants });
    expect(runs.filter((name) => name.startsWith('canary'))).toEqual(['canary-beside', 'canary']);
  });

  test('with a checkConcurrency of 1, nothing is started early', async () => {
    const { runs } = await prove(whole, { script: TESTED, settings: { ...noMutants, checkConcurrency: 1 } });
    expect(runs).toEqual(['base', 'checks', 'base-results', 'base-tests', 'canary', 'new-tests']);
  });
});

test('cargo does not build afresh for each mutant', async () => {
  const script =
    cargo.define('mul', 'a * b') +
    cargo.define('sub', 'b - a') +
    cargo.addTest('product', cargo.asserts('mul(2, 3)', 6));
  const scene = { script, request: {}, settings: { checkConcurrency: 1 } };
  const { runs, whole, untested } = await prove(cargo, scene, '[ -d $OLDPWD/target ] && echo >> kept');
  const mutants = runs.filter((name) => name.startsWith('mutant-')).length;
  expect(untested).toHaveLength(1);
  // The checks, the base's tests and the canary each start clean.
  expect([readFileSync(path.join(folder, 'kept'), 'utf8').length, whole]).toEqual([mutants, mutants + 3]);
});
