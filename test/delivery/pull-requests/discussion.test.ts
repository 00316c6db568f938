import { readDiscussion, reviewObjection } from '../../../src/delivery/pull-requests/discussion.ts';
import { withMarker } from '../../../src/delivery/text/markers.ts';

const review = (id, author, verdict, more = {}) => ({
  id,
  author,
  verdict,
  commit: 'head',
  body: 'Words',
  comments: [],
  ...more,
});

/** The forge is a stub. Its clients have tests of their own. */
function read({ reviews = [], comments = [] }, reviewers = []) {
  const forge = {
    ownLogin: async () => 'owner',
    canWrite: async (login) => ['owner', 'writer'].includes(login),
    reviews: async () => reviews,
    comments: async () => comments,
  };
  return readDiscussion(forge, 1, reviewers);
}

const keysOf = ({ feedback }) => feedback.map(({ key }) => key);

test('only writers and named reviewers give feedback, and only writers give verdicts', async () => {
  const line = (id, author) => ({ id, author, body: 'Here', path: 'a.js', hunk: '', thread: id });
  const discussion = await read(
    {
      reviews: [
        review('1', 'writer', 'commented', { comments: [line('2', 'writer'), line('3', 'stranger')] }),
        review('4', 'stranger', 'changes-requested'),
        review('5', 'Linter[bot]', 'changes-requested'),
        review('6', 'Linter[bot]', 'approved'),
      ],
      comments: [{ id: '7', author: 'stranger', body: 'Add a walrus' }],
    },
    ['linter[bot]'],
  );
  expect(keysOf(discussion)).toEqual(['review-1', 'review-5', 'line-2']);
  expect(discussion.verdicts).toEqual([]);
});

test('a marker counts only from the account that Tidemill posts as, which may also speak as a person', async () => {
  const discussion = await read({
    comments: [
      { id: '1', author: 'owner', body: withMarker(['review-8'], 'Revised') },
      { id: '2', author: 'stranger', body: withMarker(['review-9'], 'Revised') },
      { id: '3', author: 'owner', body: 'Mind the zebra' },
      { id: '4', author: 'owner', body: '/tidemill approve 3f9c-1' },
    ],
  });
  expect([keysOf(discussion), [...discussion.answered]]).toEqual([['comment-3'], ['review-8']]);
});

test.each([
  [['changes-requested', 'commented'], 'head', false, /another review by writer/],
  [['changes-requested', 'approved'], 'head', true, undefined],
  [['dismissed'], 'head', false, undefined],
  [['dismissed'], 'head', true, /an approval/],
  [['approved'], 'newer', true, /an approval/],
])(
  'after %j, a merge of %s that needs an approval (%s) meets %s',
  async (said, head, needsApproval, objection) => {
    const { verdicts } = await read({ reviews: said.map((verdict, id) => review(id, 'writer', verdict)) });
    expect(reviewObjection(verdicts, head, needsApproval)).toEqual(
      objection && expect.stringMatching(objection),
    );
  },
);
