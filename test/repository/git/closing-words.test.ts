import { closingNothing } from '../../../src/repository/git/closing-words.ts';

test.each([
  ['Fixes #5', 'Fixes ref #5'],
  ['It closes acme/x#5, and FIXED: #6.', 'It closes ref acme/x#5, and FIXED: ref #6.'],
  ['Resolves ENG-5', 'Resolves ref ENG-5'],
  ['Closes#5', 'Closes ref #5'],
  ['fix\n\n  GH-5', 'fix\n\n  ref GH-5'],
  ['Fi\u0001xes issue #5', 'Fixes issue ref #5'],
  ['Reopens !5', 'Reopens ref !5'],
  ['Closes https://github.com/acme/x/issues/5', 'Closes ref https://github.com/acme/x/issues/5'],
  [
    'Completes (https://linear.app/acme/issue/ENG-5/x)',
    'Completes (ref https://linear.app/acme/issue/ENG-5/x)',
  ],
  ['#5 is mended', 'ref #5 is mended'],
])('%j closes nothing', (text, guarded) => {
  expect(closingNothing(text)).toBe(guarded);
  expect(closingNothing(guarded)).toBe(guarded);
});

test.each(['Fix the export, as in #5', 'Implement UTF-8', 'The prefix #5', 'Fix src/app/issues/list.ts', ''])(
  '%j stays',
  (text) => {
    expect(closingNothing(text)).toBe(text);
  },
);
