import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { appendStory, loadBacklog } from '../../src/backlog/index.ts';
import { FIXTURES } from './fixtures.ts';
import { project } from './project.ts';

beforeAll(() => void (process.env.TIDEMILL_HOME = path.join(project({ none: '' }).root, 'home')));

const WRITABLE = ['tidemill', 'checklist', 'ralph', 'taskmaster'];

async function added(files, story = {}, options = {}) {
  const made = project(files);
  const before = await made.load(options);
  const { id } = await appendStory({ root: made.root, backlog: before, title: 'Feed the zebra', ...story });
  const after = await made.load(options);
  return { ...made, id, before, after, story: after.stories.find((each) => each.id === id) };
}

async function refused(files, story = {}) {
  const made = project(files);
  const bytes = made.bytes();
  const request = { root: made.root, backlog: await made.load(), title: 'Feed the zebra', ...story };
  const error = await appendStory(request).catch((thrown) => thrown);
  expect(error.name).toBe('Refusal');
  expect(made.bytes()).toEqual(bytes);
  return error.message;
}

test('writes the story as a person would', async () => {
  const { text, story } = await added(
    { 'BACKLOG.md': '# Zoo\n\n## ZOO-009: Open\n\n## Notes\n\nBe kind.\n' },
    { body: 'With hay.', criteria: ['It is fed. Check: `npm test`', 'It is calm'], after: ['zoo-009'] },
  );
  expect(text()).toBe(`# Zoo

## ZOO-009: Open

## ZOO-010: Feed the zebra

With hay.

- **Status:** todo
- **Dependencies:** ZOO-009
- **Acceptance criteria:**
  - It is fed. Check: \`npm test\`
  - It is calm

## Notes

Be kind.
`);
  expect(story.criteria).toEqual([{ text: 'It is fed.', check: 'npm test' }, { text: 'It is calm' }]);
});

describe.each(FIXTURES.filter(({ format }) => WRITABLE.includes(format)))('$format', ({ file, text }) => {
  const encodings = {
    plain: (text) => Buffer.from(text),
    'CRLF and a byte order mark': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
    'UTF-16 and no last newline': (text) => Buffer.from(`\uFEFF${text.trimEnd()}`, 'utf16le'),
  };
  test.each(Object.entries(encodings))('only adds bytes: %s', async (name, encode) => {
    const old = encode(text);
    const last = (await project({ [file]: old }).load()).stories.at(-1).id;
    const { bytes, story, after, before } = await added(
      { [file]: old },
      { body: 'Hay.\n\nAnd water.', criteria: ['It is fed'], after: [last] },
    );
    const now = bytes();
    const start = [...old, -1].findIndex((byte, index) => byte !== now[index]);
    expect(now.subarray(start + now.length - old.length)).toEqual(old.subarray(start));
    if (name.includes('CRLF')) expect(now.toString()).not.toMatch(/[^\r]\n/);
    if (name.includes('no last')) expect(now.toString('utf16le')).not.toMatch(/\n$/);
    expect(story).toMatchObject({ title: 'Feed the zebra', status: { state: 'open' }, dependsOn: [last] });
    expect(story.body).toMatch(/Hay\.\s+And water\./);
    expect(story.criteria.at(-1)).toEqual({ text: 'It is fed' });
    expect(after.warnings).toEqual(before.warnings);
  });

  test('text stays text', async () => {
    const line = fc.constantFrom(
      ...[
        '## S7 — More',
        '- [ ] More',
        '- **Status:** done',
        'Status: done',
        'Blocks: TIDE-1',
        '```',
        '<!--',
      ],
      ...[
        'Depends on: TIDE-1',
        'Update: no longer needed.',
        '~~Gone~~',
        'Ship it (blocked)',
        'Ship ✅',
        'C#',
      ],
      ...['**Reproduce:** `rm x`', '[x] Pay', '> Quoted', '"}, {"id": 9', '$& $1', 'Plain words', '---'],
    );
    const lines = fc.array(line, { maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(line, lines, lines, async (title, body, criteria) => {
        const { story, after, before } = await added(
          { [file]: text },
          { title, body: body.join('\n'), criteria },
        );
        expect(after.stories).toHaveLength(before.stories.length + 1);
        expect(story).toMatchObject({ status: { state: 'open' }, reproduce: [] });
        expect(story.dependsOn).not.toContain('TIDE-1');
        for (const each of body) expect(story.body).toContain(each);
      }),
      { numRuns: 40 },
    );
  });
});

test.each([
  ['## Task 1: Open\n\n## Task 2: Close\n', '3', '## Task 3: Feed'],
  ['## Tasks\n\n### 1. Open\n\n### 2. Close\n', '3', '### 3. Feed'],
  ['## S1 — Open\n\n## S2 — Close\n\n## BUG-7 — Leak\n\nS3 was removed.\n', 'S4', '## S4 — Feed'],
  ['## To do\n\n### A-1 — Open\n\n## Done\n\n### A-2 — Close\n', 'A-3', 'A-1\n\n## Done'],
  ['## Done\n\n### A-1 — Open\n', 'A-2', '## To do\n\n### A-2 — Feed'],
  ['## login — Open\n', 'S1', '## S1 — Feed'],
  ['## Open the zoo\n\nPriority: high\n', expect.stringMatching(/^feed-the-zebra-/), '## Feed the zebra'],
  ['| ID | Title | Status |\n| - | - | - |\n| T-1 | Open | todo |\n', 'T-2', '## T-2 — Feed'],
  ['## H-1 — Open\n\n- **Status:** READY\n', 'H-2', 'UNPLANNED'],
  ['## Now\n\n1. [ ] Unlock\n\n## Done\n\n- [x] Build\n', expect.any(String), '1. [ ] Unlock\n2. [ ] Feed'],
  ['## Done\n\n- [x] Build\n', expect.any(String), '## To do\n\n- [ ] Feed'],
])("follows the file's own pattern: %j", async (text, id, written) => {
  const [first] = (await project({ 'BACKLOG.md': text }).load()).stories;
  const after = first.status.state === 'open' ? [first.id] : [];
  const result = await added({ 'BACKLOG.md': text }, { after });
  expect(result.id).toEqual(id);
  expect(result.text()).toContain(written);
  expect(result.story.dependsOn).toEqual(after);
});

test('passes over the ids that are taken elsewhere', async () => {
  expect((await added({ 'BACKLOG.md': '## S1 — Open\n' }, { takenIds: ['S5', 'FIX-9'] })).id).toBe('S6');
});

test.each([undefined, '', '# Zoo\n\nBe kind.'])('starts or extends BACKLOG.md: %j', async (text) => {
  const { root } = project(text === undefined ? { 'a.txt': '' } : { 'BACKLOG.md': text });
  expect(await appendStory({ root, backlog: undefined, title: 'Feed' })).toEqual({ id: 'S1' });
  expect(fs.readFileSync(path.join(root, 'BACKLOG.md'), 'utf8').startsWith(text ?? '')).toBe(true);
  expect((await loadBacklog({ root, file: 'BACKLOG.md' })).stories).toMatchObject([
    { id: 'S1', title: 'Feed' },
  ]);
});

test('keeps a link and a mode', async () => {
  const { root, text } = project({ 'docs/plan.md': '## S1 — Open\n' });
  fs.symlinkSync('docs/plan.md', path.join(root, 'BACKLOG.md'));
  fs.chmodSync(path.join(root, 'docs/plan.md'), 0o660);
  await appendStory({ root, backlog: undefined, title: 'Feed' });
  expect(fs.readlinkSync(path.join(root, 'BACKLOG.md'))).toBe('docs/plan.md');
  expect(fs.statSync(path.join(root, 'docs/plan.md')).mode & 0o777).toBe(0o660);
  expect(text()).toContain('## S2 — Feed');
  expect(fs.readdirSync(path.join(root, 'docs'))).toEqual(['plan.md']);
});

test('several at once each get an id of their own', async () => {
  const { root } = project({ 'a.txt': '' });
  const titles = ['Feed', 'Water', 'Brush', 'Walk'];
  const results = await Promise.all(titles.map((title) => appendStory({ root, backlog: undefined, title })));
  const { stories } = await loadBacklog({ root, file: 'BACKLOG.md' });
  expect(results.map(({ id }) => stories.find((story) => story.id === id).title)).toEqual(titles);
});

test('refuses with the cause and the remedy, and leaves the file alone', async () => {
  const own = { 'BACKLOG.md': '## ZOO-1 — Open\n' };
  expect(await refused(own, { after: ['ZO-1'] })).toMatch(/no story ZO-1.*\n.*nearest is ZOO-1/);
  expect(await refused(own, { title: ' \n' })).toMatch(/no title/);
  expect(await refused(own, { title: 'a'.repeat(151) })).toMatch(/limit is 150/);
  expect(await refused(own, { criteria: ['Fed. Check: npm test'] })).toMatch(/backticks/);
  expect(await refused(own, { body: 'hay '.repeat(3_000_000) })).toMatch(/limit of 10 MB/);
  expect(await refused({ 'BACKLOG.md': '## S1 — Open\n\n```\nx\n' })).toMatch(/md:3: This fence is never/);
  expect(await refused({ 'TODO.md': '- [ ] Open\n' }, { criteria: ['Check: `true`'] })).toMatch(
    /no place for a Check/,
  );
  for (const { file, text } of FIXTURES.filter(({ format }) => !WRITABLE.includes(format)))
    expect(await refused({ [file]: text })).toContain(`Write it in ${file}, then run \`tidemill refresh\`.`);
});
