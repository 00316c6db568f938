import fc from 'fast-check';
import { pathMatcher, pathsOverlap } from '../../src/domain/path-patterns.ts';

test.each([
  ['src', 'src/a.js', true],
  ['./src/', 'src/**', true],
  ['.', 'docs', true],
  ['src/*.js', 'src/a.*', true],
  ['{src/a,lib}/x', 'lib/x', true],
  ['src', 'src2', false],
  ['src/a/**', 'src/b/**', false],
  ['src/*.js', 'src/*.css', false],
  ['src/*/a.js', 'src/*/b.js', false],
])('%s and %s overlap: %s', (a, b, expected) => {
  expect([pathsOverlap([a], [b]), pathsOverlap([b], [a])]).toEqual([expected, expected]);
});

test('unknown paths overlap nothing', () => {
  expect(pathsOverlap([], ['**'])).toBe(false);
  expect(pathsOverlap([''], ['**'])).toBe(false);
});

test('patterns that match one file overlap', () => {
  const joined = (...names: string[]) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const pattern = joined('a', 'b', 'ab', '*', '**', 'a*', '*b', '?', '{a,b}', '[ab]', '@(a|ab)');
  const property = fc.property(pattern, pattern, joined('a', 'b', 'ab'), (a, b, file) =>
    pathMatcher([a])(file) && pathMatcher([b])(file) ? pathsOverlap([a], [b]) : true,
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ['src', 'src/deep/.hidden', true],
  ['src/', 'src2/a.js', false],
  ['src/*', 'src/deep/a.js', false],
  ['packages/*/src', 'packages/a/src/b.js', true],
  ['app/(shop)/[id]', 'app/(shop)/[id]/page.tsx', true],
])('%s matches %s: %s', (pattern, file, expected) => {
  expect(pathMatcher([pattern])(file)).toBe(expected);
});
