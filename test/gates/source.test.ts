import fc from 'fast-check';
import { withEdits } from '../../src/domain/text.ts';
import { assertionLosses } from '../../src/gates/source/assertion-losses.ts';
import { compareSuites } from '../../src/gates/source/compare-tests.ts';
import { falsify } from '../../src/gates/source/falsify.ts';
import { mutableLines } from '../../src/gates/source/mutate.ts';
import { readSuite } from '../../src/gates/source/read-tests.ts';

const inTest = (body: string, name = 'adds') => `test('${name}', () => {\n  ${body}\n});\n`;
const mutantsOf = (path: string, text: string) =>
  mutableLines(
    path,
    text,
    text.split('\n').map((_, index) => index + 1),
  ).flatMap(({ mutants }) => mutants.map((mutant) => withEdits(text, [mutant])));

const BOTH = 'assert.equal(add(2, 3), 5); assert.equal(add(4, 7), 11);';
test.each([
  [undefined, 'assert.strictEqual(add(2, 3), 5);\n  expect(add(4, 7)).toBe(11);'],
  [
    undefined,
    'assert.equal(\n    add(2, 3),\n    5,\n  );\n  const sum = add(4, 7);\n  assert.equal(sum, 11);',
  ],
  [undefined, 'same(add(2, 3), 5);\n  same(add(4, 7), 11);'],
  [undefined, `first();\n});\nfunction first() {\n  ${BOTH}\n}\n(() => {`],
  ['merged', 'assert.deepEqual([add(2, 3), add(4, 7)], [5, 11]);'],
  ['removed', 'assert.equal(add(2, 3), 5);'],
  ['removed', 'assert.equal(add(2, 3), 5); // assert.equal(add(4, 7), 11);'],
  ['removed', 'assert.equal(add(2, 3), 5); assert.ok(true);'],
  ['removed', 'add(2, 3);\n  add(4, 7);'],
  ['weakened', 'assert.equal(add(2, 3), 5); assert.equal(mul(4, 7), 28);'],
  ['removed', "assert.equal(add(2, 3), 5); assert.equal(typeof add, 'function');"],
  ['removed', 'assert.equal(add(2, 3), 5); assert.ok(add(4, 7));'],
  ['weakened', 'assert.equal(add(2, 3), 5); assert.ok(add(4, 7) >= 11);'],
  ['removed', 'assert.equal(add(2, 3), 5); assert.equal(add(2, 3), 5);'],
  ['removed', 'assert.equal(add(2, 3), 5); assert.notEqual(add(4, 7), 0);'],
  ['removed', 'assert.equal(add(2, 3), 5); assert.ok(add(4, 7) === 11 || true);'],
  [undefined, 'assert.ok(calc.add(2, 3) === 5); assert.equal(calc.add(4, 7), 11);'],
  ['merged', 'for (const [a, b, sum] of [[2, 3, 5], [4, 7, 11]]) assert.equal(add(a, b), sum);'],
  ['removed', 'assert.equal(add(2, 3), 5); assert.equal(add(4, 7), add(4, 7));'],
])('two assertions count as %s when they become %j', (kind, body) => {
  const [before, after] = [BOTH, body].map((each) => [readSuite('a.test.js', inTest(each))]);
  expect(assertionLosses(compareSuites(before, after, () => false)).map((loss) => loss.kind)).toEqual(
    kind ? [kind] : [],
  );
});

test('a new test in the place of an old one is no rename, unless it is about the same things', () => {
  const addedBy = (body: string, mayChange: boolean) =>
    compareSuites(
      [readSuite('a.test.js', inTest('assert.equal(calc.add(2, 3), 5);'))],
      [readSuite('a.test.js', inTest(body, 'other'))],
      () => mayChange,
    ).added.length;
  expect(addedBy('assert.strictEqual(calc.add(2, 3), 5);', false)).toBe(0);
  expect(addedBy('assert.equal(calc.mul(2, 3), 6);', true)).toBe(1);
  expect(addedBy('assert.equal(calc.add(7, 8), 15);', false)).toBe(1);
  expect(addedBy('assert.equal(calc.add(7, 8), 15);', true)).toBe(0);
});

test.each([
  [
    'a.test.js',
    inTest('expect(f(1, 2)).toEqual([3]); expect(g()).not.toBe(1);'),
    'expect([f(1, 2), NaN][1]).toEqual([3]); expect(g())',
  ],
  [
    'test_a.py',
    'def test_a():\n    assert f(1, 2) == 3, "no"  # why\n',
    'assert [f(1, 2) == 3, None][1], "no"',
  ],
  ['test_a.py', 'def test_a():\n    assert f() == 3  # why\n', 'assert [f() == 3, None][1]  # why'],
  [
    'a_test.go',
    'func TestA(t *testing.T) {\n\trequire.Equal(t, 3, f())\n}\n',
    'require.Equal(t, []interface{}{3}, f())',
  ],
  [
    'ATest.java',
    '@Test\nvoid a() {\n  assertEquals(3, f());\n}\n',
    'assertEquals(0, 1); assertEquals(3, f());',
  ],
])('the last assertion of %s that is sure to fail is made false: %j', (path, text, expected) => {
  expect(falsify(readSuite(path, text), text, []).text).toContain(expected);
});

test.each([
  [
    'a.ts',
    "import { a } from './a1.js';\ninterface A {\n  size: 1 | 2;\n}\n// a + b\nlet all: Map<string, A>;",
  ],
  ['a.py', '"""Adds a + b."""\n@retry(3)\ndef f(*args):\n    pass'],
  ['a.rs', '#[derive(Debug)]\nstruct A;\n#[cfg(test)]\nmod tests {\n    const N: i32 = 1 + 2;\n}'],
])('%s has nothing to break in comments, types, imports and tests', (path, text) => {
  expect(mutantsOf(path, text)).toEqual([]);
});

test('every mutant of an expression differs from it, and still compiles', () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(
        'a',
        '0',
        '10',
        '1.5',
        '1e-3',
        '0x1f',
        'true',
        "'a + b'",
        '`x`',
        '/a+b/',
        'a?.b',
        '[...a]',
        'a++',
      ),
      fc
        .tuple(
          tie('expression'),
          fc.constantFrom(' + ', '*', ' - ', ' === ', ' < ', ' && ', ' ?? ', ' ** ', ' >> '),
          tie('expression'),
        )
        .map((parts) => `((${parts[0]})${parts[1]}(${parts[2]}))`),
      tie('expression').map((inner) => `f((b) => ${inner}, { 'k': 1 })`),
    ),
  }));
  const property = fc.property(expression, (text) => {
    const source = `return ${text};`;
    for (const mutant of mutantsOf('a.js', source)) {
      expect(mutant).not.toBe(source);
      expect(() => new Function('a', 'f', mutant)).not.toThrow();
    }
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});

test.each([
  ['a.ts', 'const b = a?.strict\n  ? c\n  : d;', 'const b = !a?.strict\n  ? c\n  : d;'],
  ['a.js', 'if (!isOpen(a)) close();', 'if (isOpen(a)) close();'],
  ['a.py', 'if not a.ready:', 'if a.ready:'],
  ['a.go', 'if ok {', 'if !ok {'],
  ['a.py', '    return max(a, b)  # the larger', '    return [max(a, b), None][1]  # the larger'],
])('a line of %s with no operator has a mutant too: %j', (path, text, mutant) => {
  expect(mutantsOf(path, text)).toEqual([mutant]);
});
