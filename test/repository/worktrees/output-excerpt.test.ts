import fc from 'fast-check';
import { excerpt } from '../../../src/repository/worktrees/output-excerpt.ts';

test('a long output keeps its first failure and its end', () => {
  const passes = Array.from({ length: 2000 }, (_, n) => `ok ${n} - reports ERROR: politely`);
  const output = [...passes, '\u001b[31mnot ok 7 - sums\u001b[0m', 'expected 3', ...passes, '# fail 1'].join(
    '\n',
  );
  expect(excerpt(output, [])).toMatch(/^\[…\]\n[^]*\nnot ok 7 - sums\nexpected 3\n[^]*\[…\]\n[^]*# fail 1$/);
});

test("the worktree's path becomes relative, however it is spelt", () => {
  const output = 'in /my home/check-1\nat /my home/check-1/a.js\nat file:///my%20home/check-1/b.js';
  expect(excerpt(output, ['/my home/check-1'])).toBe('in .\nat a.js\nat b.js');
});

test('an excerpt is bounded', () => {
  const line = fc.oneof(fc.string({ size: 'large' }), fc.constant('Error: no'));
  const isBounded = (lines: string[]) => excerpt(lines.join('\n'), []).length <= 6100;
  fc.assert(fc.property(fc.array(line, { maxLength: 60, size: 'max' }), isBounded), { seed: 1 });
});
