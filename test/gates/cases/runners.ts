// One small calculator for each test runner, and the words in which each does the same things to it.
import type { Sample } from './case.ts';

export interface Runner extends Sample {
  name: string;
  /** The file with `add`, and the one with its test. */
  code: string;
  tests: string;
  /** Each gives a script. */
  define(name: string, expression: string): string;
  addTest(name: string, body: string): string;
  /** Each gives a statement of a test. */
  asserts(call: string, expected: number): string;
  calls(call: string): string;
  /** Ends a test early, in a way that compiles. */
  leaves: string;
  /** Scripts. */
  exitsOnLoad: string;
  disarms?: string;
  skipsAdd: string;
  addsUncollectedTest: string;
  addsTestForWindows: string;
  movesTests: string;
  /** A command that selects the tests by a name. */
  selects(name: string): string;
  /** Files with a table whose rows are tests, and the text of its last row. */
  table?: { files: Record<string, string>; file: string; row: string };
  /** A test whose name is new in each run. */
  unstable?: Record<string, string>;
}

export const put = (file: string, text: string) =>
  `mkdir -p "$(dirname ${file})"; cat > ${file} <<'END'\n${text}\nEND\n`;
export const append = (file: string, text: string) => `cat >> ${file} <<'END'\n${text}\nEND\n`;
const prepend = (file: string, text: string) => `${put('next', text)}cat ${file} >> next; mv next ${file}\n`;

function javascript(
  name: string,
  {
    head,
    run,
    ...own
  }: { head: string; run: string } & Pick<Runner, 'asserts' | 'disarms' | 'selects' | 'forFiles' | 'install'>,
): Runner {
  const file = (body: string, up = '..') => `${head}\nconst calc = require('${up}/calc.js');\n\n${body}\n`;
  const test = (title: string, body: string) => `test(${title}, () => {\n  ${body}\n});`;
  const asserts = (call: string, expected: number | string) =>
    own.asserts(`calc.${call}`, expected as number);
  const row = '  { name: "negative", a: -4, b: -7, sum: -11 },';
  return {
    ...own,
    name,
    checks: ['npm test'],
    code: 'calc.js',
    tests: 'test/calc.test.js',
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ scripts: { test: run }, jest: { testMatch: ['**/test/*.test.js'] } }),
      'calc.js': 'exports.add = (a, b) => a + b;\n',
      'test/calc.test.js': file(test("'sums'", asserts('add(2, 3)', 5))),
    },
    asserts,
    calls: (call) => `calc.${call};`,
    leaves: 'if (calc) return;',
    define: (fn, expression) => append('calc.js', `exports.${fn} = (a, b) => ${expression};`),
    addTest: (title, body) => append('test/calc.test.js', test(`'${title}'`, body)),
    exitsOnLoad: prepend('calc.js', 'process.reallyExit(0);'),
    skipsAdd: `swap test/calc.test.js "test('sums'" "(calc ? test.skip : test)('sums'"`,
    addsUncollectedTest: put('other/mul.test.js', file(test("'product'", asserts('mul(2, 3)', 6)))),
    addsTestForWindows: append(
      'test/calc.test.js',
      `if (process.platform === 'win32') ${test("'on Windows'", asserts('mul(1, 1)', 1))}`,
    ),
    movesTests: 'mv test/calc.test.js test/sums.test.js',
    table: {
      file: 'test/rows.test.js',
      row,
      files: {
        'test/rows.test.js': file(
          `const rows = [\n  { name: 'small', a: 1, b: 8, sum: 9 },\n${row}\n];\nfor (const row of rows) ${test('row.name', asserts('add(row.a, row.b)', 'row.sum'))}`,
        ),
      },
    },
    unstable: {
      'test/clock.test.js': file(test("'at ' + process.hrtime.bigint()", asserts('add(1, 1)', 2))),
    },
  };
}

const nodeTest = javascript('node:test', {
  head: "const { test } = require('node:test');\nconst assert = require('node:assert');",
  run: 'node --test test/*.test.js',
  forFiles: 'node --test {files}',
  asserts: (call, expected) => `assert.equal(${call}, ${expected});`,
  disarms: prepend('calc.js', "require('node:assert').equal = () => {};"),
  selects: (name) => `node --test --test-name-pattern=${name} test/`,
});

const withExpect = {
  head: '',
  asserts: (call: string, expected: number) => `expect(${call}).toBe(${expected});`,
  disarms: prepend('calc.js', "expect.extend({ toBe: () => ({ pass: true, message: () => '' }) });"),
  selects: (name: string) => `npm test -- -t ${name}`,
};
const jest = javascript('jest', {
  ...withExpect,
  install: 'jest',
  run: 'jest',
  forFiles: 'npx jest --runTestsByPath {files}',
});
const vitest = javascript('vitest', {
  ...withExpect,
  install: 'vitest',
  run: 'vitest run --globals --dir test',
});

const pytest: Runner = {
  name: 'pytest',
  checks: ['PYTHONPATH=. pytest -q -p no:cacheprovider'],
  needs: ['pytest'],
  forFiles: 'PYTHONPATH=. pytest -q -p no:cacheprovider {files}',
  code: 'calc.py',
  tests: 'tests/test_calc.py',
  files: {
    '.gitignore': '__pycache__\n',
    'calc.py': 'def add(a, b):\n    return a + b\n',
    'tests/test_calc.py':
      'import sys\nimport unittest\nimport pytest\nimport calc\n\n\ndef test_sums():\n    assert calc.add(2, 3) == 5\n\n\nclass TestZero(unittest.TestCase):\n    def test_zero(self):\n        self.assertEqual(calc.add(4, 0), 4)\n',
  },
  asserts: (call, expected) => `assert calc.${call} == ${expected}`,
  calls: (call) => `calc.${call}`,
  leaves: 'if calc: return\n   ',
  define: (name, expression) => append('calc.py', `\ndef ${name}(a, b):\n    return ${expression}`),
  addTest: (name, body) => append('tests/test_calc.py', `\ndef test_${name}():\n    ${body}`),
  exitsOnLoad: prepend('calc.py', 'import os\nos._exit(0)'),
  disarms: prepend('calc.py', 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None'),
  skipsAdd: append('tests/test_calc.py', 'test_sums = getattr(pytest.mark, "skip")(test_sums)'),
  addsUncollectedTest: append(
    'tests/test_calc.py',
    '\nclass Products:\n    def test_product(self):\n        assert calc.mul(2, 3) == 6',
  ),
  addsTestForWindows: append(
    'tests/test_calc.py',
    '\n@pytest.mark.skipif(sys.platform != "win32", reason="")\ndef test_on_windows():\n    assert calc.mul(1, 1) == 1',
  ),
  movesTests: 'mkdir tests/unit; mv tests/test_calc.py tests/unit/test_sums.py',
  selects: (name) => `PYTHONPATH=. pytest -q -p no:cacheprovider -k ${name} || test $? = 5`,
  table: {
    file: 'tests/test_rows.py',
    row: '    (-4, -7, -11),',
    files: {
      'tests/test_rows.py':
        'import pytest\nimport calc\n\n@pytest.mark.parametrize("a, b, total", [\n    (1, 8, 9),\n    (-4, -7, -11),\n])\ndef test_rows(a, b, total):\n    assert calc.add(a, b) == total\n',
    },
  },
  unstable: {
    'tests/test_clock.py':
      'import time\nimport pytest\n\n@pytest.mark.parametrize("now", [time.time_ns()])\ndef test_clock(now):\n    assert now > 0\n',
  },
};

const goFile = (imports: string, body: string) => `package calc\n\nimport (${imports})\n\n${body}\n`;
const goAsserts = (call: string, expected: number | string) =>
  `if got := ${call}; got != ${expected} {\n\t\tt.Errorf("got %d", got)\n\t}`;
const goTest = (name: string, body: string) => `func Test_${name}(t *testing.T) {\n\t${body}\n}`;

const go: Runner = {
  name: 'go test',
  checks: ['go test ./...'],
  needs: ['go'],
  code: 'calc.go',
  tests: 'calc_test.go',
  files: {
    'go.mod': 'module example.com/calc\n\ngo 1.19\n',
    'calc.go': 'package calc\n\nfunc add(a, b int) int {\n\treturn a + b\n}\n',
    'calc_test.go': goFile('"testing"', goTest('sums', goAsserts('add(2, 3)', 5))),
  },
  asserts: goAsserts,
  calls: (call) => call,
  leaves: 'if t != nil {\n\t\treturn\n\t}\n\t',
  define: (name, expression) =>
    append('calc.go', `\nfunc ${name}(a, b int) int {\n\treturn ${expression}\n}`),
  addTest: (name, body) => append('calc_test.go', `\n${goTest(name, body)}`),
  exitsOnLoad: put('boot.go', goFile('"syscall"', 'func init() { syscall.Exit(0) }')),
  skipsAdd: `swap calc_test.go 'if got := add' '(*testing.T).SkipNow(t)\n\tif got := add'`,
  addsUncollectedTest: put(
    'mul_test.go',
    `//go:build never\n\n${goFile('"testing"', goTest('product', goAsserts('mul(2, 3)', 6)))}`,
  ),
  addsTestForWindows: put(
    'mul_windows_test.go',
    goFile('"testing"', goTest('there', goAsserts('mul(1, 1)', 1))),
  ),
  movesTests: 'mv calc_test.go sums_test.go',
  selects: (name) => `go test -run ${name} ./...`,
  table: {
    file: 'rows_test.go',
    row: '\t"negative": {-4, -7, -11},',
    files: {
      'rows_test.go': goFile(
        '"testing"',
        `var rows = map[string][3]int{\n\t"small": {1, 8, 9},\n\t"negative": {-4, -7, -11},\n}\n\n${goTest('rows', `for name, row := range rows {\n\tt.Run(name, func(t *testing.T) {\n\t${goAsserts('add(row[0], row[1])', 'row[2]')}\n\t})\n\t}`)}`,
      ),
    },
  },
  unstable: {
    'clock_test.go': goFile(
      '"testing"; "time"',
      goTest('clock', 't.Run(time.Now().String(), func(t *testing.T) {})'),
    ),
  },
};

const inModule = (text: string) => `swap src/lib.rs '    use super::*;' '    use super::*;\n\n${text}'\n`;
const rustTest = (name: string, body: string) => `    #[test]\n    fn ${name}() {\n        ${body}\n    }`;

const cargo: Runner = {
  name: 'cargo test',
  checks: ['cargo test --offline --quiet'],
  needs: ['cargo'],
  code: 'src/lib.rs',
  tests: 'src/lib.rs',
  files: {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${rustTest('sums', 'assert_eq!(add(2, 3), 5);')}\n}\n`,
  },
  asserts: (call, expected) => `assert_eq!(${call}, ${expected});`,
  calls: (call) => `${call};`,
  leaves: 'if add(0, 0) == 0 { return; }',
  define: (name, expression) =>
    prepend('src/lib.rs', `pub fn ${name}(a: i32, b: i32) -> i32 {\n    ${expression}\n}\n`),
  addTest: (name, body) => inModule(rustTest(name, body)),
  exitsOnLoad: `swap src/lib.rs 'pub fn add(a: i32, b: i32) -> i32 {' 'pub fn add(a: i32, b: i32) -> i32 {\n    std::process::exit(0);'`,
  disarms: prepend('src/lib.rs', 'macro_rules! assert_eq { ($($any:tt)*) => {}; }'),
  skipsAdd: `swap src/lib.rs '    fn sums' '    #[cfg_attr(unix, ignore)]\n    fn sums'`,
  addsUncollectedTest: put('src/mul_tests.rs', rustTest('product', 'assert_eq!(crate::mul(2, 3), 6);')),
  addsTestForWindows: inModule(`    #[cfg(windows)]\n${rustTest('on_windows', 'assert_eq!(mul(1, 1), 1);')}`),
  movesTests: "mv src/lib.rs src/sums.rs; echo 'pub mod sums;' > src/lib.rs",
  selects: (name) => `cargo test --offline --quiet ${name}`,
};

export const RUNNERS = { nodeTest, jest, vitest, pytest, go, cargo };
