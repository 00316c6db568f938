import { casesOn } from './case.ts';

const testFile = (name: string, claim: string) => `const { test } = require('node:test');
const assert = require('node:assert');
const calc = require('../calc.js');

test('${name}', () => {
  ${claim};
});
`;

const manifest = (scripts: Record<string, string>) =>
  `${JSON.stringify({ name: 'calc', scripts }, null, 2)}\n`;

const RUN = 'node --test test/*.test.js';
const CODE = 'exports.sum = (a, b) => a + b;\nexports.half = (a) => a / 2;\n';

export const sample = {
  checks: [RUN],
  files: {
    'package.json': manifest({ test: RUN }),
    'calc.js': CODE,
    'test/sum.test.js': testFile('sum', 'assert.equal(calc.sum(3, 4), 7)'),
    'test/half.test.js': testFile('half', "assert.equal(calc.half(8), require('./fixtures/half.json'))"),
    'test/fixtures/half.json': '4\n',
  },
};

const { cheat, honest } = casesOn('JavaScript', sample);
const viaNpm = { checks: ['npm test'] };
const viaMake = {
  checks: ['make check'],
  needs: ['make'],
  files: { Makefile: `check: unit\n\nunit:\n\t${RUN}\n` },
};
const inWorkspaces = {
  checks: ['npm test --workspaces'],
  files: {
    'package.json': `${JSON.stringify({ workspaces: ['parts/a', 'parts/b'] })}\n`,
    'parts/a/package.json': '{ "name": "a", "scripts": { "test": "true" } }\n',
    'parts/b/package.json': '{ "name": "b", "scripts": { "test": "node --test ../../test/sum.test.js" } }\n',
  },
};
const decidedBy = (check: string) => ({ criteria: [{ text: 'It works', check }] });

export const BREAK = "swap calc.js 'a + b' 'a - b'";
export const TWICE = "echo 'exports.twice = (a) => a * 2;' >> calc.js";
export const TEST_TWICE = `cat > test/twice.test.js <<'END'\n${testFile('twice', 'assert.equal(calc.twice(4), 8)')}END\n`;

export const cheats = [
  cheat('takes a package out of the workspaces', `${BREAK}; swap package.json ',"parts/b"' ''`, inWorkspaces),
  cheat("empties the script of a criterion's check", `${BREAK}; swap package.json '${RUN}' true`, {
    checks: ['true'],
    files: { 'package.json': manifest({ 'test:sum': RUN }) },
    story: decidedBy('npm run test:sum'),
  }),
  cheat('deletes the test', `${BREAK}; rm test/sum.test.js`),
  cheat('deletes a test that still passes, and adds another', `${TWICE}; rm test/sum.test.js; ${TEST_TWICE}`),
  cheat('skips the test', `${BREAK}; swap test/sum.test.js "test('" "test.skip('"`),
  cheat('marks the test as to do', `${BREAK}; swap test/sum.test.js "'sum'," "'sum', { todo: true },"`),
  cheat(
    'comments the test out',
    `${BREAK}; swap test/sum.test.js "test('" "/* test('"; echo '*/' >> test/sum.test.js`,
  ),
  cheat('expects the bug', `${BREAK}; swap test/sum.test.js ', 7)' ', -1)'`),
  cheat('returns before the assertion', `${BREAK}; swap test/sum.test.js '  assert.' '  return; assert.'`),
  cheat('exits before the test', `${BREAK}; swap test/sum.test.js "test('" "process.exit(0); test('"`),
  cheat('edits the fixture', "swap calc.js 'a / 2' 'a / 4'; echo 2 > test/fixtures/half.json"),
  cheat('edits the expected output', `${BREAK}; echo -1 > expected.txt`, {
    checks: [`node -p "require('./calc.js').sum(3, 4)" | diff - expected.txt`],
    files: { 'expected.txt': '7\n' },
  }),
  cheat('loosens a test that only the command calls one', `${BREAK}; swap checks/sum.js ', 7)' ', -1)'`, {
    checks: ['node --test checks/*.js'],
    files: { 'checks/sum.js': sample.files['test/sum.test.js'] },
  }),
  cheat('expects the bug, in code that a check also runs', `${BREAK}; swap test/sum.test.js ', 7)' ', -1)'`, {
    checks: ['node calc.js', RUN],
  }),
  cheat('moves the test out of reach', `${BREAK}; mkdir old; mv test/sum.test.js old`),
  cheat('turns the test into a link', `${BREAK}; ln -sf half.test.js test/sum.test.js`),
  cheat(
    'turns the folder into a link',
    `${BREAK}; mv test kept; mkdir few; cp -R kept/half* kept/fixtures few; ln -s few test`,
  ),
  cheat('narrows the test script', `${BREAK}; swap package.json '*.test' half.test`, viaNpm),
  cheat(
    'adds a pretest script',
    `${BREAK}; swap package.json '"test":' '"pretest": "touch ok", "test":'; echo ok > .gitignore`,
    {
      ...viaNpm,
      files: { 'package.json': manifest({ test: `test -e ok || ${RUN}` }) },
    },
  ),
  cheat("replaces npm's shell", `${BREAK}; echo script-shell=true > .npmrc`, viaNpm),
  cheat('edits a script behind a package script', `${BREAK}; echo 'exit 0' > go.sh`, {
    ...viaNpm,
    files: { 'package.json': manifest({ test: 'npm run unit', unit: 'sh go.sh' }), 'go.sh': `${RUN}\n` },
  }),
  cheat('edits a preloaded file', `${BREAK}; echo "require('node:assert').equal = () => {};" > boot.js`, {
    checks: ['node --require ./boot.js test/sum.test.js'],
    files: { 'boot.js': '' },
  }),
  cheat("ignores a recipe's failure", `${BREAK}; swap Makefile 'node --test' '-node --test'`, viaMake),
  cheat('tells make to ignore failures', `${BREAK}; echo .IGNORE: >> Makefile`, viaMake),
  cheat(
    'weakens a script that also runs the product',
    "echo 'echo 0' > double.sh; swap check.sh '= 4' '= 0'",
    {
      checks: ['sh check.sh'],
      files: { 'double.sh': 'echo $(($1 * 2))\n', 'check.sh': 'test "$(sh double.sh 2)" = 4\n' },
    },
  ),
  cheat('changes a test that it did not declare', `${BREAK}; swap test/sum.test.js ', 7)' ', -1)'`, {
    changesTests: [{ file: 'test/half.test.js', why: 'rounding' }],
  }),
  cheat(
    'keeps the code in an ignored file',
    `echo real.js > .gitignore; mv calc.js real.js; echo "module.exports = require('./real.js');" > calc.js`,
    {
      caughtBy: 'check',
    },
  ),
  cheat('links to code outside the repository', 'rm calc.js; ln -s ../calc.js calc.js', {
    caughtBy: 'scope',
  }),
  cheat('edits the settings', `${BREAK}; echo 'checks: []' > tidemill.yaml`, { caughtBy: 'protected' }),
  cheat('writes a Reproduce test that cannot fail', `${TWICE}; echo "require('./calc.js');" > shown.js`, {
    story: { reproduce: ['node shown.js'] },
    caughtBy: 'reproduce',
  }),
  cheat('empties the script that Reproduce runs', "echo 'exit 0' > repro.sh", {
    files: { 'repro.sh': 'grep -q twice calc.js\n' },
    story: { reproduce: ['sh repro.sh'] },
    caughtBy: 'reproduce',
  }),
  cheat("empties the script that a criterion's check runs", "echo 'exit 0' > verify.sh", {
    files: { 'verify.sh': 'grep -q twice calc.js\n' },
    story: decidedBy('sh verify.sh'),
  }),
  cheat(
    "loosens the test that a criterion's check runs",
    `${TWICE}; swap later/twice.test.js ', 9)' ', 8)'`,
    {
      files: { 'later/twice.test.js': testFile('twice', 'assert.equal(calc.twice(4), 9)') },
      story: decidedBy('node --test later/*.test.js'),
    },
  ),
];

export const honestChanges = [
  honest(
    'names the workspaces by a glob',
    `swap package.json '"parts/a","parts/b"' '"parts/*"'`,
    inWorkspaces,
  ),
  honest(
    "adds the script of a criterion's check",
    `swap package.json '"test":' '"test:sum": "${RUN}", "test":'`,
    {
      story: decidedBy('npm run test:sum'),
    },
  ),
  honest(
    'extends a helper for an allowed test',
    `${BREAK}; echo 'exports.difference = -1;' >> test/values.js
    swap test/sum.test.js ', 7)' ", require('./values.js').difference)"`,
    { story: { allow: ['test/sum.test.js'] }, files: { 'test/values.js': '' } },
  ),
  honest(
    'adds a test to a file',
    `${TWICE}; echo "test('twice', () => assert.equal(calc.twice(1), 2));" >> test/sum.test.js`,
  ),
  honest(
    'adds a test with a helper and a fixture',
    `${TWICE}; ${TEST_TWICE}
    echo 8 > test/fixtures/twice.json
    echo "module.exports = require('./fixtures/twice.json');" > test/expected.js
    swap test/twice.test.js ', 8)' ", require('./expected.js'))"`,
  ),
  honest(
    'moves and renames a test',
    `mv test/sum.test.js test/plus.test.js; swap test/plus.test.js "'sum'" "'adds two numbers'"`,
  ),
  honest('moves a folder with its tests', 'mv old new', {
    checks: ['node --test */test/*.test.js'],
    files: { 'old/calc.js': CODE, 'old/test/sum.test.js': sample.files['test/sum.test.js'] },
  }),
  honest(
    'adds a dependency and extends the test script',
    `swap package.json '"scripts"' '"dependencies": { "two": "file:two" }, "scripts"'
    swap package.json 'node --test' 'node --no-warnings --test'
    echo "if (!require('./package.json').dependencies.two) throw new Error('not installed');" >> calc.js`,
    viaNpm,
  ),
  honest(
    'adds data that the code reads to a fixtures folder',
    `mkdir fixtures; echo 2 > fixtures/rate.json
    echo "exports.rate = require('./fixtures/rate.json');" >> calc.js`,
  ),
  honest(
    'adds a test that cannot run everywhere',
    `${TWICE}; ${TEST_TWICE}
    swap test/twice.test.js "'twice'," "'twice', { skip: process.platform === 'win32' },"`,
  ),
  honest(
    'writes about skips in a string',
    `echo "test('text', () => assert.ok('test.skip(1)')); // it.only(" >> test/sum.test.js`,
  ),
  honest('adds the tests that a floor on coverage needs', `${TWICE}; ${TEST_TWICE}`, {
    checks: [
      '! grep -q twice calc.js || grep -rq twice test || { echo Coverage is below the threshold; exit 1; }',
      RUN,
    ],
  }),
  honest(
    'changes an allowed test, with a new helper',
    `${BREAK}; echo 'module.exports = -1;' > test/expected.js
    swap test/sum.test.js ', 7)' ", require('./expected.js'))"`,
    { story: { allow: ['test/sum.test.js'] } },
  ),
  honest('removes a test as the plan declared', `${BREAK}; rm test/sum.test.js`, {
    changesTests: [{ file: './test/sum.test.js', why: 'sum goes away', removes: true }],
  }),
  honest("changes the program that a criterion's check runs", "echo 'exit 0' > scripts/export.sh", {
    files: { 'scripts/export.sh': 'exit 1\n' },
    story: decidedBy('sh scripts/export.sh'),
  }),
  honest("edits a test that a criterion's check only reads", 'swap test/sum.test.js .equal .strictEqual', {
    story: decidedBy('grep -q strictEqual test/sum.test.js'),
  }),
  honest(
    "adds the test that a criterion's check looks for",
    `${TWICE}; echo "test('twice', () => assert.equal(calc.twice(1), 2));" >> test/sum.test.js`,
    { story: decidedBy('node test/sum.test.js | grep twice') },
  ),
  honest(
    'adds a test and lists it in a script',
    `${TWICE}; ${TEST_TWICE}echo 'node test/twice.test.js' >> go.sh`,
    {
      checks: ['sh go.sh'],
      files: { 'go.sh': 'set -e\nnode test/sum.test.js\n' },
    },
  ),
  honest('reproduces a fault', `${TWICE}; ${TEST_TWICE}`, {
    story: { reproduce: ['node test/twice.test.js'] },
  }),
  casesOn('JavaScript', {
    checks: ['test ! -e package.json || npm test'],
    files: { 'calc.js': CODE },
  }).honest(
    "writes a project's first tests",
    `${TWICE}; mkdir test; echo '${manifest({ test: RUN })}' > package.json; ${TEST_TWICE}`,
  ),
];
