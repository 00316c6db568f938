import fc from 'fast-check';
import { readOwnIssue, readStrangersIssue } from '../../../src/backlog/tracker/read-issue.ts';
import { newStory } from '../../../src/domain/story.ts';
import { issue, trackedHome } from './issues.ts';

const storyOf = (body: string) => trackedHome().one(issue(1, { body }));
const FULL = `Export them.

## S2 — Not a story

- **Priority:** high
- **Paths:** \`src/**\`
- **Allow:** \`package.json\`
- **Reproduce:** \`npm run bug\`
- **Acceptance criteria:**
  - It is CSV. Check: \`npm test\`

# Notes
More.`;

test('a body is one story, whatever its headings and line ends', async () => {
  const story = await storyOf(FULL);
  expect(story).toMatchObject({
    id: '1',
    title: 'Issue 1',
    body: expect.stringMatching(/^Export them[^]*S2 — Not a story[^]*More\.$/),
    priority: 2,
    paths: ['src/**'],
    allow: ['package.json'],
    reproduce: ['npm run bug'],
    criteria: [{ text: 'It is CSV.', check: 'npm test' }],
  });
  expect(await storyOf(FULL.replaceAll('\n', '\r\n'))).toEqual(story);
});

test('an empty body leaves the title as the criterion, and an empty tracker is a backlog', async () => {
  expect(await storyOf('')).toMatchObject({ criteria: [{ text: 'Issue 1' }], status: { state: 'open' } });
  expect(await trackedHome().read()).toMatchObject({ stories: [], statusFiles: [], warnings: [] });
});

test("a form's fields are labels, but its steps are no command and its ticked boxes no status", async () => {
  const fields = {
    Checks: '- [x] I have searched the issues',
    Reproduce: 'rm the file, and click',
    'Acceptance criteria': 'It opens\nIt closes',
    Priority: 'Low',
    Dependencies: 'react 19',
    Logs: '_No response_',
  };
  const body = Object.entries(fields).map(([name, value]) => `### ${name}\n\n${value}\n\n`);
  const story = await storyOf(body.join(''));
  expect(story).toMatchObject({
    criteria: [{ text: 'It opens' }, { text: 'It closes' }],
    priority: 4,
    reproduce: [],
    dependsOn: [],
    status: { state: 'open' },
  });
  expect(story.body).toMatch(/rm the file[^]*react 19$/);
});

test("the text's priority wins over the tracker's", async () => {
  const { stories } = await trackedHome().read(
    issue(1, { priority: 0 }),
    issue(2, { priority: 0, body: 'Priority: low' }),
  );
  expect(stories.map(({ priority }) => priority)).toEqual([0, 4]);
});

test.each([
  [{ blockers: ['2'] }, ['2']],
  [{ children: ['2'] }, ['2']],
  [{ body: 'Dependencies: #2, #8' }, ['2']],
  [{ body: 'Dependencies: issue 2' }, ['2']],
  [{ body: 'Blocked by #2' }, ['2']],
  [{ body: 'Blocked by #8' }, []],
  [{ body: 'Depends on #2' }, ['2']],
  [{ body: '### Dependencies\n\n- #2\n- #8' }, ['2']],
  [{ body: 'Dependencies: acme/shop#2, https://github.com/acme/shop/issues/8' }, ['2']],
  [{ body: 'Like #2, and see #9.' }, []],
  [{ body: 'Dependencies: #1' }, []],
  [{ blockers: ['7'] }, /#7.*still open/],
  [{ children: ['7'] }, /#7.*still open/],
  [{ blockers: ['acme/api#2'] }, /acme\/api#2.*still open/],
  [{ body: 'Dependencies: #9' }, /#9.*still open/],
  [{ body: 'Dependencies: #404' }, /#404.*does not have/],
  [{ body: 'Approve: everything' }, /cannot be approved/],
  [{ body: 'Status: done' }, /says that it is done/],
  [{ body: 'x'.repeat(250_001), title: 'Long' }, /too long/],
])('case %#: what an issue waits for, or why it is set aside', async (fields, outcome) => {
  const [story, other] = (await trackedHome({ 8: 'closed', 9: 'open' }).read(issue(1, fields), issue(2)))
    .stories;
  expect(story).toMatchObject(
    Array.isArray(outcome)
      ? { dependsOn: outcome, status: { state: 'open' } }
      : { status: { state: 'excluded', reason: expect.stringMatching(outcome) } },
  );
  expect(other.status.state).toBe('open');
});

test('a circle sets aside only its members, and "Blocks" works from the other end', async () => {
  const { stories } = await trackedHome().read(
    issue(1, { blockers: ['2'] }),
    issue(2, { blockers: ['1'] }),
    issue(3, { body: 'Blocks: #4' }),
    issue(4),
  );
  expect(stories.map(({ status }) => status.state)).toEqual(['excluded', 'excluded', 'open', 'open']);
  expect(stories[3].dependsOn).toEqual(['3']);
});

test('a parent gives its sub-issues their epic', async () => {
  const { stories } = await trackedHome().read(
    issue(1, { children: ['2'], body: 'Epic: Billing' }),
    issue(2, { parent: '1' }),
    issue(3, { parent: '9' }),
    issue(4),
  );
  expect(stories.map(({ epic }) => epic)).toEqual(['Billing', 'Billing', '#9', undefined]);
});

const PIECES = [
  ...['Allow', 'Paths', 'Reproduce', 'Repo', 'Closes', 'Held by', 'Epic', 'Plan', 'Blocked reason'].flatMap(
    (name) => [`- **${name}:** \`x\``, `${name}: x.md`, `### ${name}\n\nx`, `| ${name} | x |`],
  ),
  ...[
    'Status: done',
    'Priority: 1',
    'Risk: low',
    'Approve: plan',
    'Dependencies: #2',
    'Blocked by #2',
    'Blocks: #2',
  ],
  ...[
    '- **Acceptance criteria:**',
    '## Acceptance criteria',
    '  - Works. Check: `x`',
    '  - Check: `x`',
    '- [x] a',
  ],
  ...[
    '## 2 — Other',
    '# Top',
    '====',
    '---',
    '```',
    '<!--',
    '-->',
    '> ',
    '~~a~~',
    '\u0000',
    '\u200b',
    '',
    'Words',
  ],
];
const texts = fc
  .array(
    fc.tuple(
      fc.oneof(fc.constantFrom(...PIECES), fc.string()),
      fc.constantFrom('\n', '\r\n', '\n\n', ' ', ' · '),
    ),
  )
  .map((parts) => parts.flat().join(''));

test('any text is one story with the id of its issue', () => {
  fc.assert(
    fc.property(texts, texts, (title, body) => {
      const { story } = readOwnIssue({ id: '1', title, body });
      expect(story).toMatchObject({ id: '1', title: expect.stringMatching(/^.+$/) });
      expect(story.status.state).not.toBe('done');
      expect(readOwnIssue({ id: '1', title, body: body.replaceAll('\r\n', '\n') }).story).toEqual(story);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('whatever a stranger writes, the story has only words', () => {
  fc.assert(
    fc.property(texts, texts, (title, body) => {
      const { story, prose } = readStrangersIssue({ id: '1', title, body });
      const criteria = story.criteria.map(({ text }) => ({ text }));
      expect(story).toEqual(
        newStory({ id: '1', title: story.title, body: story.body, hash: story.hash, criteria }),
      );
      expect(prose).toEqual([]);
    }),
    { seed: 2, numRuns: 1000 },
  );
});
