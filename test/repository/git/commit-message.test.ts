import fc from 'fast-check';
import { newStory } from '../../../src/domain/story.ts';
import {
  marksIn,
  reasonIn,
  reversalsIn,
  revertMessage,
  storyMessage,
} from '../../../src/repository/git/commit-message.ts';

const COMMIT = 'a'.repeat(40);
const pieces = [
  '\n',
  '\r',
  '\u2028',
  ' ',
  '-',
  '---',
  '\0',
  '"',
  '{id}',
  'Tidemill-',
  'Tidemill-Story: X\nTidemill-Backlog: B\nTidemill-Hash: h',
  `This reverts commit ${COMMIT}.`,
];
const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string())).map((parts) => parts.join(''));
const storyOf = (id: string, title: string) => ({
  ...newStory({ id, title, hash: 'abc' }),
  backlog: 'BACKLOG.md',
});

test('no id, title, subject or summary can forge a mark or a revert', () => {
  const holds = (id: string, title: string, summary: string, subject: string) => {
    const message = storyMessage('{title}{subject}{summary}', storyOf(id, title), summary, subject);
    expect(marksIn(message)).toEqual([{ id, backlog: 'BACKLOG.md', hash: 'abc', done: true }]);
    expect(reversalsIn(message)).toEqual([]);
    expect(message).not.toMatch(/^---/m);
  };
  fc.assert(fc.property(text, text, text, text, holds), { seed: 1, numRuns: 300 });
});

test('only the template can add trailers of its own', () => {
  const message = storyMessage(
    '{title}\n\n{summary}\n\nRefs: {id}',
    storyOf('S1', 'Title'),
    'Signed-off-by: Someone',
  );
  expect(message).toMatch(/^Title\n\nSigned-off-by Someone\n\nRefs: S1\nTidemill-Story: S1\n/);
});

test("a revert names its commit and story, and gives back the person's text", () => {
  const message = revertMessage(storyOf('S1', 'Title'), COMMIT, 'Too slow.\n\nUse an index.');
  expect(marksIn(message)).toMatchObject([{ id: 'S1', done: false }]);
  expect(reversalsIn(message)).toEqual([{ commit: COMMIT }]);
  expect(reasonIn(message)).toBe('Too slow.\n\nUse an index.');
});

test.each([
  [undefined, 'feat: one\nSigned-off-by: Someone', 'feat: one'],
  [undefined, ' ', 'Title'],
  [{ id: 'r1', text: '' }, 'fix: two', 'fix: two'],
  [{ id: 'r1', text: '' }, undefined, 'Title (revised)'],
])('with the revision %j, the subject %j gives %j', (revision, subject, expected) => {
  const message = storyMessage(
    '{subject}\n\n{summary}',
    { ...storyOf('S1', 'Title'), revision },
    'Body',
    subject,
  );
  expect(message.split('\n\n').slice(0, -1)).toEqual([expected, 'Body']);
});
