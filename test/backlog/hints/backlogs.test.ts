// Whole backlogs as people write them.
import { edges, load, project, states, warnedLines } from '../project.ts';

const backlog = (text) => load({ 'BACKLOG.md': text });
const openTitles = ({ stories }) =>
  stories.flatMap(({ title, status }) => (status.state === 'open' ? title : []));
const identities = ({ stories }) => stories.map(({ id, hash }) => ({ id, hash }));

describe('a story in BACKLOG.md', () => {
  const stateOf = async (text) => states(await backlog(`## A0 — Rig\n${text}\n`)).A1;

  test.each([
    '## Done\n### A1 — Moor',
    '## Phase one\n**Status:** complete\n### A1 — Moor',
    '## Old\n<details><summary>Shipped</summary>\n\n### A1 — Moor\n</details>',
    '## A1 — Moor ✅',
    '## ✅ A1 — Moor',
    '## [DONE] A1 — Moor',
    '## DONE: A1 — Moor',
    '## [x] A1 — Moor',
    '## ~~A1 — Moor~~ (done)',
    '## A1 — Moor\n**Size:** S · **Status:** done',
    '## A1 — Moor\nPriority: high, Status: done',
    '## A1 — Moor\n- Status: ✅',
    '## A1 — Moor\n- Status: ~~todo~~ done',
    '## A1 — Moor\n- Status: Done in #12',
    '## A1 — Moor\n- Status: Done (3 March 2025, by Ana)',
    '## A1 — Moor\n- Status: Done — merged in [the PR](https://example.com/1), `4f2a9c1`',
    '## A1 — Moor\n- Status: todo → done',
    '## A1 — Moor\n- Status: [x]',
    '## A1 — Moor\nFacts:\n- Status: done\n- Priority: low',
    '## A1 — Moor\n> **Status:** done',
    '## A1 — Moor\n- Status — done',
    '## A1 — Moor\nBow first. **Status:** done',
    '## A1 — Moor\n### Status\n\nDone',
    '## A1 — Moor\n| Field | Value |\n|-|-|\n| Status | Done |',
    '## A1 — Moor\n| Size | Status |\n|-|-|\n| S | Done |',
  ])('is done: %j', async (text) => {
    expect(await stateOf(text)).toBe('done');
  });

  test.each([
    "## Won't do\n### A1 — Moor",
    '## Later\n### Harbour\n#### A1 — Moor\n- Status: todo',
    '## ~~A1 — Moor~~',
    '## A1 — ~~Moor~~',
    '## A1 — Moor (on hold)',
    '## A1 — Moor\n- Status: ❌',
    '## A1 — Moor\n- Priority: someday',
  ])('is excluded: %j', async (text) => {
    expect(await stateOf(text)).toBe('excluded');
  });

  test.each([
    ['## Done\n### A1 — Moor\n- Status: todo', 1],
    ['## A1 — Moor\n- Status: todo\n\n- Status: done', 4],
    ['## A1 — Moor\n- Status: todo (blocked on the harbour)', 2],
    ['## A1 — Moor\n- Blocked by: the harbour master', 2],
    ['## A1 — Moor\n- Status: todo\n> Blocked: no berth', 3],
    ['## A1 — Moor\nBow first.\n\n**Update:** no longer needed.', 4],
    ['## A1 — Moor\nBow first. Done in #12.', 2],
    ['## A1 — Moor\nBow first. (Deferred until May)', 2],
    ['## A1 — Moor\n- Completed: 2025-03-01', 2],
    ['## A1 — Moor\n**DONE**', 2],
    ['## A1 — Moor\n- Facts\n  - Status: done', 3],
    ['## A1 — Moor\n~~Bow first.~~', 2],
    ['## A1 — Moor\nWe decided not to do this.', 2],
    ['## Later\n## A1 — Moor', 1],
    ['## A1 — Moor\n- [x] Tied', 1],
    ['## A1 — Moor\n**Status:** Done (bow only), stern still to do', 2],
    ['## A1 — Moor\n**Status:** Implemented, but reverted', 2],
    ["## A1 — Moor\n**Status:** Closed (won't fix)", 2],
    ['## A1 — Moor\n**Status:** Done by Friday', 2],
    ['## A1 — Moor\n**Status:** Done on the port side', 2],
    ['## A1 — Moor\n**Status:** done (3/5)', 2],
    ['## A1 — Moor\n**Status:** ~~Done~~', 2],
    ['## A1 — Moor\n**Status:** done?', 2],
    ['## A1 — Moor\n**Status:** todo?', 2],
    ['## A1 — Moor\n**Status:** Done → todo', 2],
    ['## A1 — Moor\n> **Status:** done except for the stern', 2],
    ['## A1 — Moor (done by Friday)', 1],
    ['## Done\n### A1 — Moor\n> Status: blocked', 1],
    ['## A1 — Moor\nThe card shows:\n\n> Status: Delivered', 4],
    ['## A1 — Moor\n> Parcel 123\n> Status: Delivered', 3],
    ['## A1 — Moor\nThe reply has:\n\n- id: 7\n- status: closed', 5],
    ['## A1 — Moor\nA record.\n\n    status: completed', 4],
    ['## A1 — Moor\n**Labels:** quay, wontfix', 2],
    ['## A1 — Moor\n**Milestone:** Future', 2],
    ["## A1 — Moor\nDon't start this until the quay is built.", 2],
    ['## Harbour\nThese stories are on hold.\n### A1 — Moor', 2],
  ])('is left out with a warning where it is in doubt: %j', async (text, line) => {
    const read = await backlog(`${text}\n`);
    expect(states(read).A1).toBe('excluded');
    expect(warnedLines(read)).toContain(line);
  });

  test.each([
    'Out of scope: anchors.\nLater: buoys.',
    '**Out of scope**\n- Anchors',
    'Done when the boat is tied.',
    'Done: the boat is tied.',
    'The badge has three colours:\n- Done\n- Blocked',
    '- Open — grey\n- Done — green',
    'A berth is shown as\nblocked.',
    'Blocked berths are red. The colour depends on the tide.',
    'It answers 409 when the berth is blocked by another boat.',
    '- Blocked by: none',
    '- Blocked: no',
    'Requires: Node 20',
    '- Reply\n  - Status: 404',
    'Sends `status: done` to the harbour.',
    '```\nStatus: done\n```',
    '- ✅ Bought the rope\n- Tie it',
  ])('is open, with no warning: %j', async (text) => {
    const read = await backlog(`## A1 — Moor\n${text}\n`);
    expect([states(read).A1, read.warnings]).toEqual(['open', []]);
  });

  test.each([
    '\n- **Blocked by:** A0',
    '\nBlocked by a0 — it needs the mast',
    '\n**Blocked by:**\n- [A0](#a0)',
    '\n- Status: blocked by A0',
    '\n**Status:** todo | **Depends on:** A0 | **Size:** S',
    '\n**Priority:** low | **Blocked by:** A0',
    '\n> Depends on: A0',
    '\nRequires: A0',
    ' (blocked by A0)',
    '\nThis is blocked by A0, which adds the mast.',
  ])('waits for another: %j', async (text) => {
    const read = await backlog(`## A0 — Rig\n## A1 — Moor${text}\n`);
    expect([states(read).A1, edges(read).A1, read.warnings]).toEqual(['open', ['A0'], []]);
  });

  test.each([
    [
      '**Priority:** high | **Status:** To do | **Size:** S',
      '**Priority:** high | **Status:** done | **Size:** S',
    ],
    ['**Size:** S · **Status:** todo', '**Size:** S · **Status:** done'],
    ['**Size:** S · **Status:** Open', '**Size:** S · **Status:** ~~Open~~ done'],
    ['- Status: todo (see #4)', '- Status: done (see #4)'],
    ['- Status: todo (bow only)', '- Status: done <!-- landed --> (bow only)'],
    ['Size: S · Status: todo, bow only', 'Size: S · Status: done <!-- landed -->, bow only'],
    ['The reply has:\n- status: pending', 'The reply has:\n- status: done <!-- landed -->'],
    ['- Status: [ ]', '- Status: done'],
  ])('is ticked where its status stands, and keeps its hash: %j', async (open, done) => {
    const files = project({ 'BACKLOG.md': `## A1 — Moor\n${open}\n` });
    const before = await files.load();
    await files.mark('A1');
    expect(files.text()).toBe(`## A1 — Moor\n${done}\n`);
    expect(identities(await files.load())).toEqual(identities(before));
    expect(states(await files.load())).toEqual({ A1: 'done' });
    await files.mark('A1', false);
    expect(files.text()).not.toContain('landed');
    expect(await files.load()).toMatchObject({
      stories: [{ hash: before.stories[0].hash, status: { state: 'open' } }],
    });
  });

  test.each([
    '## A0 — Rig\n**Blocks:** A1\n## A1 — Moor\n',
    '## A0 — Rig the mast\n## A1 — Moor\n**Depends on:** Rig the mast\n',
    '| ID | Title | Status | Blocks |\n|-|-|-|-|\n| A0 | Rig | todo | A1 |\n| A1 | Moor | todo | |\n',
  ])('waits for one that blocks it, or that it names by title: %j', async (text) => {
    const read = await backlog(text);
    expect([edges(read), read.warnings]).toEqual([{ A0: [], A1: ['A0'] }, []]);
  });

  test.each([
    [
      '## T-1 — Rig\nStatus: todo\n## T-2 — Moor\nStatus: todo\n## T-3 — Sail\nStatus: todo\n- [ ] Fast\n',
      'tidemill',
    ],
    ['## T-1 — Rig\nStatus: todo\n- [ ] Mast\n## T-2 — Moor\nStatus: todo\n- [ ] Bow\n', 'checklist'],
  ])('is told from a checklist in a file of another name: %j', async (text, format) => {
    expect(await load({ 'TASKS.md': text })).toMatchObject({ format, warnings: [] });
  });

  test('takes limits from labels in its prose, but no permission or command', async () => {
    const read = await backlog(
      '## A1 — Moor\nBow first. **Paths:** quay/** · **Risk:** high\n> **Reproduce:** `make sink`\n\n| Field | Value |\n|-|-|\n| Priority | low |\n',
    );
    expect(read.stories).toMatchObject([{ paths: ['quay/**'], risk: 'high', priority: 4, reproduce: [] }]);
    expect(warnedLines(read)).toEqual([3]);
  });

  test('is not finished by the tick of the story above it', async () => {
    const read = await backlog('## A1 — Archive\n- Status: done\n### A2 — Moor\n- Risk: low\n');
    expect(states(read)).toEqual({ A1: 'done', A2: 'open' });
  });

  test('has a heading that is wrapped in colour codes', async () => {
    const read = await backlog(
      '## A1 — Rig\n\u001b[1m## A2 — Moor\u001b[0m\n- Dependencies: A1\n## \u001b[32mA3\u001b[0m — Sail\n',
    );
    expect(edges(read)).toEqual({ A1: [], A2: ['A1'], A3: [] });
  });
});

describe('stories without ids of their own', () => {
  test.each([
    ['## Task 1: Rig\n### 1. Step\n## Task 2: Moor\nDepends on: Task 1\n', { 1: [], 2: ['1'] }],
    ['## Now\n### 1. Rig\n### 2. Moor\n- Blocked by: #1\n', { 1: [], 2: ['1'] }],
    ['## 1. Overview\n## 2. Boat\n### 2.1 Rig\n### 2.2 Moor\n', { 2.1: [], 2.2: [] }],
    ['## Task 1: Rig\n**Acceptance criteria:**\n- [ ] Up\n## Task 2: Moor\n', { 1: [], 2: [] }],
  ])('are read and ticked: %j', async (text, graph) => {
    const files = project({ 'TASKS.md': text });
    const before = await files.load();
    expect([edges(before), openTitles(before)]).toEqual([graph, ['Rig', 'Moor']]);
    for (const { id } of before.stories) await files.mark(id);
    const after = await files.load();
    expect([openTitles(after), identities(after)]).toEqual([[], identities(before)]);
  });

  test.each([
    '## A\n### 1. Rig\n## B\n### 1. Moor\n## Done\n### 1. Sail\n',
    '## Now\n### Rig\n**Priority:** high\n#### 1. Step\n### Moor\n**Priority:** low\n',
  ])('get ids from their titles where no number is theirs alone: %j', async (text) => {
    const read = await backlog(text);
    expect(openTitles(read)).toEqual(['Rig', 'Moor']);
    expect(read.stories[0].id).toMatch(/^rig-\w{6}$/);
  });

  test.each([
    '## 1. Problem statement\n## 2. Hull\n## 3. Tasks\n### 1. Rig\n### 2. Moor\n## 4. Open questions\n',
    '## 1. Hull\n### 1.1 Wood\n## 2. Keel\n## Backlog\n### 1. Rig\n### 2. Moor\n',
    '## 1. Goals\n## 2. Work\n### Tasks\n#### 1. Rig\n#### 2. Moor\n',
    '## To do\n### 1. Rig\n## Harbour\n### 2. Moor\n',
    '# Tasks\n## 1. Rig\n### Steps\n#### 1. Mast\n## 2. Moor\n',
    '## Step 1: Rig\n## Step 2: Moor\n',
  ])('are told from the chapters of a plan: %j', async (text) => {
    expect(openTitles(await load({ 'PLAN.md': text }))).toEqual(['Rig', 'Moor']);
  });

  test.each([
    ['PLAN.md', '# Boat\n## 1. Hull\n## 2. Keel\n'],
    ['BACKLOG.md', '## 1. Problem statement\n## 2. Hull\n## 3. Risks\n'],
  ])('are not made of chapters alone: %s', async (file, text) => {
    await expect(load({ [file]: text })).rejects.toThrow('no stories');
  });

  test.each([
    ['[x]', '', 'done', []],
    ['[ ]', '', 'open', []],
    ['☐', 'Blocked berths are red', 'open', []],
    ['-', '', 'open', []],
    ['[-]', '', 'excluded', [3]],
    ['?', '', 'excluded', [3]],
    ['', "won't do, dropped in March", 'excluded', [3]],
    ['todo', 'blocked on the quay', 'excluded', [3]],
    ['todo', 'deferred to v2', 'excluded', [3]],
  ])('in a row with the status %j and the note %j are %s', async (status, note, state, lines) => {
    const read = await backlog(
      `| ID | Title | Status | Notes |\n|-|-|-|-|\n| A1 | Moor | ${status} | ${note} |\n`,
    );
    expect([states(read).A1, warnedLines(read)]).toEqual([state, lines]);
  });

  test.each(['Risks', '5. Open questions', 'Decision log'])('are not the rows under %j', async (name) => {
    const read = await backlog(
      `## A1 — Moor\n## ${name}\n| ID | Description | Status |\n|-|-|-|\n| R-1 | Fog | Open |\n`,
    );
    expect([openTitles(read), warnedLines(read)]).toEqual([['Moor'], [2, 5]]);
  });

  test('may be rows of a table, which also gives the status of a heading', async () => {
    const text = (status) =>
      `| ID | Title | Status | Depends on |\n|-|-|-|-|\n| A1 | Rig | ✅ Done | |\n| A2 | Moor | ${status} | A1 |\n| A3 | Sail | ${status} | A2 |\n\n### A1 — Rig\n### A2 — Moor\n`;
    const files = project({ 'BACKLOG.md': text('todo') });
    const read = await files.load();
    expect(states(read)).toEqual({ A1: 'done', A2: 'open', A3: 'open' });
    expect(edges(read)).toEqual({ A1: [], A2: ['A1'], A3: ['A2'] });
    for (const id of ['A2', 'A3']) await files.mark(id);
    expect(files.text()).toBe(text('done'));
  });
});

describe('boxes', () => {
  test('in a checklist heed their titles, details, parents, captions and folds', async () => {
    const read = await load({
      'TODO.md': `# Future improvements ✅
- [ ] ~~Paint~~
- [ ] Scrub (later)
- [ ] Weld
  - Blocked: no gas
- [ ] Rig
- Someday
  - [ ] Fly
- Harbour
  - [ ] Moor

**Done**

- [ ] Launch

**Next**

- [ ] Sail
<details><summary>Dropped</summary>

- [ ] Row
</details>

- [ ] Anchor
`,
    });
    expect(openTitles(read)).toEqual(['Rig', 'Moor', 'Sail', 'Anchor']);
  });

  test.each([
    ['The following are deferred until after the launch:\n\n- [ ] Moor', 3],
    ['> These items are on hold.\n> Ask Ana first.\n\n- [ ] Moor', 3],
    ['_Not planned for this release._\n\n### Quay\n- [ ] Moor', 3],
    ['- [ ] Moor\n  - Deferred: needs the new quay', 4],
    ["- [ ] Moor\n  - Won't fix: by design", 4],
    ['- [ ] Moor\n  > skipped: not worth it', 4],
  ])('are left out with a warning by the text around them: %j', async (text, line) => {
    const read = await load({ 'TODO.md': `# Boat\n## Harbour\n${text}\n## Sea\n- [ ] Sail\n` });
    expect([openTitles(read), warnedLines(read)]).toEqual([['Sail'], [line]]);
  });

  test.each([
    'These are done in any order.\n- [ ] Moor',
    'Nothing else can start until this phase is complete.\n- [ ] Moor',
    'Out of scope: anchors.\n- [ ] Moor',
    '- [ ] Moor\n  - Out of scope: anchors',
  ])('stay open beside other text: %j', async (text) => {
    const read = await load({ 'TODO.md': `## Harbour\n${text}\n` });
    expect([openTitles(read), read.warnings]).toEqual([['Moor'], []]);
  });

  test('in a checklist wait for the items that they name', async () => {
    const { stories } = await load({ 'TODO.md': '- [ ] T1: Rig\n- [ ] Moor (blocked by T1)\n' });
    expect(stories[1]).toMatchObject({ dependsOn: [stories[0].id], status: { state: 'open' } });
  });

  test('that are set aside in a section are neither built nor ticked', async () => {
    const text = (mark) =>
      `## 1. Boat\n- [${mark}] 1.1 Rig\n- [ ] ~~1.2 Paint~~\n- [${mark}] 1.3 Moor (blocked by 1.1)\n## 2. Future work\n- [ ] 2.1 Fly\n`;
    const files = project({ 'openspec/changes/boat/tasks.md': text(' ') });
    const read = await files.load();
    expect([states(read), warnedLines(read)]).toEqual([{ 1: 'open', 2: 'excluded' }, [3]]);
    expect(read.stories[0].criteria).toHaveLength(2);
    expect(read.stories[0].body).toMatch(/Do not do these tasks:\s+- 1.2 Paint/);
    await files.mark('1');
    expect(files.text()).toBe(text('x'));
    expect(states(await files.load())).toEqual({ 1: 'done', 2: 'excluded' });
  });

  test("in Kiro heed their parent's remark", async () => {
    const read = await load({
      '.kiro/specs/boat/tasks.md': '- [ ] 1. Rig (deferred)\n- [ ] 1.1 Mast\n- [ ] 2. Moor\n',
    });
    expect(states(read)).toEqual({ 1.1: 'excluded', 2: 'open' });
  });
});

test.each([
  ['TODO.md', '- [ ] Rig\n- [o] Moor\n- [WIP] Sail\n- [⏳] Row\n', [2, 3, 4]],
  ['TODO.md', '- [ ] Rig\n- Moor\n\n## Notes\n- Tides matter\n\n## Next\n- Sail\n', [2, 8]],
  ['TODO.md', '- [ ] Rig\n\n| Task | Owner |\n|-|-|\n| Moor | Ana |\n', [5]],
  ['TODO.md', '## Task 1: Rig\n- [ ] Mast\n## Task 2: Moor\n', [3]],
  ['TODO.md', '## A1 — Rig\n- [ ] Mast\n## A2 — Moor\n## Sail\nPriority: high\n## Notes\n', [3, 4]],
  ['TODO.md', '## Task 1: Rig\n- [ ] Mast\n## Task 2: Moor\nDepends on: Task 1\n- [ ] Bow\n', [4]],
  ['TODO.md', '- [ ] Rig\n\n☐ Moor\n\n⬜ Sail\n\n~~- [ ] Row~~\n\n- ~~[ ] Fly~~\n', [3, 5, 7, 9]],
  ['BACKLOG.md', '## A1 — Rig\nBlocks: A9\n', [2]],
  ['openspec/changes/boat/tasks.md', '## 1. Boat\n- [x] 1.1 Rig\n- [o] 1.2 Moor\n', [3]],
  ['BACKLOG.md', '## Next\n- AB-2 Moor\n### AB-1 — Rig\n### Sail\n', [2, 4]],
])('no item of %s vanishes: %j', async (file, text, lines) => {
  expect(warnedLines(await load({ [file]: text }))).toEqual(lines);
});
