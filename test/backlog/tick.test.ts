import fc from 'fast-check';
import { Refusal } from '../../src/domain/refusal.ts';
import { FIXTURES } from './fixtures.ts';
import { project } from './project.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const SAVINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'a BOM and CRLF': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'lone CRs': (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'UTF-16 LE': (text) => utf16(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'UTF-16 BE with no BOM': (text) => utf16(text).swap16(),
};
const identities = ({ stories }) =>
  stories.map(({ id, title, hash, dependsOn }) => ({ id, title, hash, dependsOn }));
const openIds = ({ stories }) => stories.flatMap(({ id, status }) => (status.state === 'open' ? id : []));

describe.each(FIXTURES)('$format', ({ format, file, text, marked, ...fixture }) => {
  const open = fixture.open.map((id) => (id instanceof RegExp ? expect.stringMatching(id) : id));

  test.each(Object.entries(SAVINGS))('saved with %s, only its status tokens change', async (_, save) => {
    const files = project({ [file]: save(text) });
    const before = await files.load({ order: 'any' });
    expect(before).toMatchObject({ format, path: file, statusFiles: [file] });
    expect(openIds(before)).toEqual(open);
    expect(identities(before)).toEqual(identities(await project({ [file]: text }).load({ order: 'any' })));

    for (const id of openIds(before)) {
      expect(await files.mark(id, true, before)).toEqual([file]);
      expect(await files.mark(id, true, before)).toEqual([]);
    }
    expect(files.bytes().equals(save(marked(text)))).toBe(true);
    const after = await files.load({ order: 'any' });
    expect(openIds(after)).toEqual([]);
    expect(identities(after)).toEqual(identities(before));
  });

  test('ticks give the same text in either order', async () => {
    const files = project({ [file]: text });
    const before = await files.load();
    for (const ids of [openIds(before), openIds(before).reverse()]) {
      files.write(file, text);
      for (const id of ids) await files.mark(id, true, before);
      expect(files.text()).toBe(marked(text));
    }
  });

  test('a reverted story is open again', async () => {
    const files = project({ [file]: marked(text) });
    await files.mark((await files.load()).stories.at(-1).id, false);
    expect(openIds(await files.load())).toEqual([open[1]]);
  });

  // Damage is made of pieces of syntax, which reach far more of a reader than random letters do.
  const piece = fc.constantFrom(
    ...[
      '\n',
      '\r',
      '\t',
      '  ',
      '- ',
      '[ ] ',
      '[x] ',
      '[-] ',
      '## ',
      '```',
      '<!--',
      '-->',
      '---',
      ': ',
      '"',
      ',',
    ],
    ...['[', ']', '{', '}', '&a ', '*a', 'null', '1.1 ', '**Status:** ', '`', 'é', '🌊', '__proto__'],
  );
  const damage = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), piece), { maxLength: 4 });

  test('damage never crashes the reader, and marking what is left touches no other story', async () => {
    const files = project({ [file]: text });
    const property = fc.asyncProperty(damage, async (cuts) => {
      files.write(
        file,
        cuts.reduce((sofar, [at, cut, put]) => sofar.slice(0, at) + put + sofar.slice(at + cut), text),
      );
      const before = await files.load({ format }).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
      });
      const [id] = before ? openIds(before) : [];
      if (id === undefined) return;
      await files.mark(id, true, before);
      const summary = (story) => [story.id, story.hash, story.status.state === 'done'];
      expect((await files.load({ format })).stories.map(summary)).toEqual(
        before.stories.map((story) =>
          summary(story.id === id ? { ...story, status: { state: 'done' } } : story),
        ),
      );
    });
    await fc.assert(property, { seed: 6, numRuns: 150 });
  });
});

test('a story is found in a later edit of the file, or else left alone', async () => {
  const files = project({ 'TODO.md': '- [ ] Moor\n- [ ] Sail\n' });
  const pinned = await files.load();
  files.write('TODO.md', '- [ ] Rig\n- [ ] Sail\n');
  expect(await files.mark(pinned.stories[0].id, true, pinned)).toEqual([]);
  await files.mark(pinned.stories[1].id, true, pinned);
  expect(files.text()).toBe('- [ ] Rig\n- [x] Sail\n');
});

test.each([
  ['## A1 — Moor', '## A1 — Moor\n\n- **Status:** done'],
  ['## A1 — Moor\r\nText\r\n', '## A1 — Moor\r\n\r\n- **Status:** done\r\n\r\nText\r\n'],
  ['## A1 — Moor\n\n* Risk: low\n', '## A1 — Moor\n\n* **Status:** done\n* Risk: low\n'],
  ['## A1 — Moor\n- **Status:**\n', '## A1 — Moor\n- **Status:** done\n'],
  ['## A1 — Moor\n- Status: —\n', '## A1 — Moor\n- Status: done\n'],
  ['## A1 — Moor\n- Status: READY (since May)\n', '## A1 — Moor\n- Status: COMPLETE (since May)\n'],
])('BACKLOG.md gets its status: %j', async (text, marked) => {
  const files = project({ 'BACKLOG.md': text });
  const before = await files.load();
  await files.mark('A1');
  expect(files.text()).toBe(marked);
  expect(identities(await files.load())).toEqual(identities(before));
});

test.each([
  ['a copy in a comment', '<!--\n## A1 — Moor\n- Status: todo\n-->\n## A1 — Moor\n- Status: new\n'],
  ['a heading in a fence', '## A1 — Moor\n```\n## A2 — Sail\n```\n- Status: new\n'],
  ['a longer id', '## A1.1 — Moor\n- Status: todo\n## A1 — Moor\n- Status: new\n## A10 — Moor\n'],
])('marking BACKLOG.md is not misled by %s', async (_, text) => {
  const files = project({ 'BACKLOG.md': text });
  await files.mark('A1');
  expect(files.text()).toBe(text.replace('new', 'done'));
});

test('a new status does not go beside a label in a nested item, where it would change the hash', async () => {
  const files = project({ 'BACKLOG.md': '## S1 — Feed\n\n- Notes\n  - Only in **Paths:** `src/**`\n' });
  const before = await files.load();
  await files.mark('S1', true, before);
  const after = await files.load();
  expect([openIds(after), identities(after)]).toEqual([[], identities(before)]);
});
