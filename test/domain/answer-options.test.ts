import { meantWords, optionLines, tidyOptions } from '../../src/domain/answer-options.ts';

const WORDS = ['A comma', 'A semicolon'];

test.each([
  [WORDS, '2', 'A semicolon'],
  [WORDS, ' 1. ', 'A comma'],
  [WORDS, 'Option 2', 'A semicolon'],
  [WORDS, '3', '3'],
  [WORDS, '0', '0'],
  [WORDS, '2, but quote it', '2, but quote it'],
  [[], '2', '2'],
  [['Return 404', 'Return 400'], '2', 'Return 400'],
  [['2', '4'], '2', '2'],
  [['1 retry', '2 retries'], '2', '2 retries'],
  [['3 retries', '5 retries'], 'option 2', '5 retries'],
])('with the options %j, the answer %j means %j', (options, answer, text) => {
  expect(meantWords({ options }, 'answer', answer)).toEqual({ text });
});

test.each([[['3 retries', '5 retries']], [['Indent by 2', 'Indent by 4']]])(
  'with %j, 2 is ambiguous',
  (options) => {
    expect(meantWords({ options }, 'answer', '2')).toHaveProperty('ambiguity');
  },
);

test('only an approval takes the recommendation, and it keeps the words that come with it', () => {
  const offer = { options: WORDS, recommended: 'A comma' };
  expect(meantWords(offer, 'approve', 'Quote it')).toEqual({
    text: 'Take the recommended answer: A comma\nQuote it',
  });
  expect(meantWords(offer, 'reject', '2')).toEqual({ text: '2' });
  expect(meantWords({ options: WORDS }, 'approve')).toEqual({ text: undefined });
});

test.each([
  ['a semicolon', ['1. A comma', '2. A semicolon (recommended)']],
  ['1', ['1. A comma (recommended)', '2. A semicolon']],
  ['A tab', ['1. A comma', '2. A semicolon', 'Recommended: A tab']],
])('an agent may recommend %j', (recommended, lines) => {
  const options = ['A\n\u001b[31mcomma', 'A semicolon', ' ', 'A semicolon'];
  expect(optionLines(tidyOptions({ options, recommended }))).toEqual(lines);
});
