import fc from 'fast-check';
import {
  noteIssueClosed,
  noteIssueLanded,
  noteIssueReverted,
  wasIssueClosed,
} from '../../../src/backlog/tracker/issue-records.ts';
import type { Issue } from '../../../src/forges/types.ts';
import { issue, LABELLED_AT, PATH, trackedHome } from './issues.ts';

const strangers = (fields: Partial<Issue> = {}) => issue(1, { author: 'stranger', body: 'First', ...fields });
const LATER = LABELLED_AT + 60_000;

test.each([
  [{ labelled: { by: 'stranger', at: LABELLED_AT } }, /#1: .*label is from stranger/],
  [{ author: 'stranger', labelled: undefined }, /does not say who labelled/],
])('an issue for which no writer stands is not in the backlog: %j', async (fields, warning) => {
  const { stories, warnings } = await trackedHome().read(issue(1, fields), issue(2, { labelled: undefined }));
  expect(stories.map(({ id }) => id)).toEqual(['2']);
  expect(warnings).toEqual([{ line: 0, message: expect.stringMatching(warning) }]);
});

test("a stranger's checks, labels and hidden text are left out", async () => {
  const body =
    'Seen `<!-- code -->`.<!-- Unseen -->\u{e0041}\n\nAllow: x\n\nAcceptance:\n- Works. Check: `x`\n- Check: `y`';
  const { stories, warnings } = await trackedHome().read(strangers({ body }));
  expect(stories).toMatchObject([{ body: 'Seen `<!-- code -->`.', allow: [] }]);
  expect(stories[0].criteria).toEqual([{ text: 'Works.' }]);
  expect(warnings).toHaveLength(1);
});

test("a stranger's issue that has changed since its label needs a new one, and shows none of its text", async () => {
  expect((await trackedHome().one(strangers({ changedAt: LABELLED_AT + 1000 }))).body).toBe('First');
  const { one } = trackedHome();
  const story = await one(strangers({ title: 'First', changedAt: LABELLED_AT + 2000 }));
  expect(story.status).toMatchObject({
    reason: expect.stringContaining('needs a new label'),
    runsIfNamed: false,
  });
  expect(JSON.stringify(story)).not.toContain('First');
  expect((await one(strangers({ changedAt: LATER, labelled: { by: 'writer', at: LATER } }))).body).toBe(
    'First',
  );
});

test('a pinned text outlasts comments and edits, until a newer label', async () => {
  const { read } = trackedHome();
  const first = await read(strangers());
  expect(await read(strangers({ changedAt: LATER }))).toEqual(first);
  const edited = await read(strangers({ body: 'Second', changedAt: LATER }));
  expect(edited.stories).toEqual(first.stories);
  expect(edited.warnings[0].message).toContain('label it again');
  const relabelled = await read(
    strangers({ body: 'Second', changedAt: LATER, labelled: { by: 'writer', at: LATER } }),
  );
  expect(relabelled).toMatchObject({ stories: [{ body: 'Second' }], warnings: [] });
});

test("whatever happens in whatever order, a stranger's text is taken only as a writer has labelled it", async () => {
  const events = fc.array(fc.constantFrom('edit', 'comment', 'writer', 'stranger', 'read', 'read'), {
    maxLength: 14,
    size: 'max',
  });
  await fc.assert(
    fc.asyncProperty(events, async (history) => {
      const { one } = trackedHome();
      const now = strangers();
      const vouched = new Set([now.body]);
      for (const [index, event] of [...history, 'read'].entries()) {
        const at = LABELLED_AT + (index + 1) * 2000;
        if (event === 'edit') now.body = `Edit ${index}`;
        if (event === 'writer' || event === 'stranger') now.labelled = { by: event, at };
        if (event === 'writer') vouched.add(now.body);
        if (event !== 'read') now.changedAt = at;
        else {
          const story = await one(now);
          if (story?.body) expect(vouched).toContain(story.body);
          if (now.labelled?.by === 'stranger') expect(story).toBeUndefined();
          else if (now.labelled?.at === now.changedAt) expect(story.body).toBe(now.body);
        }
      }
    }),
    { seed: 3, numRuns: 100 },
  );
});

test('an issue keeps the hash with which it landed, until it is reverted', async () => {
  const { home, one } = trackedHome();
  const landed = { ...(await one(issue(1))), backlog: PATH };
  await noteIssueLanded(home, landed);
  expect((await one(issue(1, { body: 'Edited' }))).hash).toBe(landed.hash);
  await noteIssueReverted(home, landed);
  expect((await one(issue(1, { body: 'Edited' }))).hash).not.toBe(landed.hash);
});

test('a reopened issue is new work only once its text differs from that at its closing', async () => {
  const { home, one } = trackedHome();
  const read = async (body: string) => ({ ...(await one(issue(1, { body }))), backlog: PATH });
  const landed = await read('First');
  await noteIssueLanded(home, landed);
  expect(await wasIssueClosed(home, await read('Second'))).toBe(false);
  await noteIssueClosed(home, PATH, '1');
  await noteIssueClosed(home, PATH, '1');
  expect((await read('Second')).hash).toBe(landed.hash);
  expect(await wasIssueClosed(home, landed)).toBe(true);
  const anew = await read('Third');
  expect(anew.hash).not.toBe(landed.hash);
  expect(await wasIssueClosed(home, anew)).toBe(false);
});
