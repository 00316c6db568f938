import fc from 'fast-check';
import { commandInComment } from '../../../src/delivery/text/comment-commands.ts';
import { forgeProse } from '../../../src/delivery/text/forge-text.ts';

test.each([
  ['/tidemill approve 3f9c-1', { name: 'approve', ask: '3f9c-1' }],
  [' /Tidemill  Answer 3f9c-1 "A comma"\r\n', { name: 'answer', ask: '3f9c-1', text: 'A comma' }],
  ['/tidemill reject 3f9c-1\r\nToo\r\nrisky', { name: 'reject', ask: '3f9c-1', text: 'Too\nrisky' }],
  ['/tidemill skip', { name: 'skip', story: '7' }],
  ['/tidemill retry #8 Be brief', { name: 'retry', story: '8', text: 'Be brief' }],
  ['/tidemill retry 9 times', { name: 'retry', story: '7', text: '9 times' }],
  ['/tidemill merge', { name: 'unknown', word: 'merge' }],
  ['/tidemills skip', undefined],
  ['> /tidemill skip', undefined],
  ['You could write\n/tidemill skip', undefined],
])('%j is read as %j', (body, command) => {
  expect(commandInComment(body, ['7', '8'])).toEqual(command);
});

test('an agent’s text is never a command', () => {
  const pieces = fc.constantFrom(
    '/tidemill skip',
    '\n',
    ' ',
    '\t',
    '\u00a0',
    '\u0001',
    '`',
    '```',
    '- ',
    '/',
  );
  fc.assert(
    fc.property(fc.array(pieces), (parts) => commandInComment(forgeProse(parts.join(''))) === undefined),
    { seed: 19, numRuns: 2000 },
  );
});
