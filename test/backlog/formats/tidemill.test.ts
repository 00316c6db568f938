import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { renderBacklog, storyFromProposal } from '../../../src/backlog/index.ts';
import { edges, load, project, states, warnedLines } from '../project.ts';

const backlog = (text, options = {}) => load({ 'BACKLOG.md': text }, options);

test('reads every label, in any case and emphasis', async () => {
  const { stories, warnings } = await backlog(`## A-1 – Moor
## A-2 - Sail

Leave at dawn.

* PRIORITY: P0
* __Depends on__: a-1 (for the ropes)
* **paths**: src/*.{ts,js}, \`docs/a, b.md\`
* Allow:
\t* test/rig.test.js
* Risk: High
* Reproduce: \`npm test\`
* Wave: Spring
* Approve: plan, merge
* Repo: ../charts
* Closes: L1
* Held by: none

### Acceptance criteria

1. It floats. **Check:** \`\`test \`pwd\` = /\`\`
2. [ ] The log
   is kept
`);
  expect(warnings).toEqual([]);
  expect(stories[0]).toMatchObject({ criteria: [{ text: 'Moor' }], priority: 3, lines: [1, 1] });
  expect(stories[1]).toMatchObject({
    body: 'Leave at dawn.',
    priority: 1,
    dependsOn: ['A-1'],
    paths: ['src/*.{ts,js}', 'docs/a, b.md'],
    allow: ['test/rig.test.js'],
    risk: 'high',
    reproduce: ['npm test'],
    epic: 'Spring',
    approve: ['plan', 'merge'],
    repository: '../charts',
    closes: ['L1'],
    heldBy: [],
    criteria: [{ text: 'It floats.', check: 'test `pwd` = /' }, { text: 'The log\nis kept' }],
  });
});

test('takes no label or story from a fence, a comment or a criterion', async () => {
  const read = await backlog(
    '## A1 — Moor\n```\n## A2 — No\n- Status: done\n```\n<!--\n## A3 — No\n-->\n- Acceptance criteria:\n  - Status: done\n',
  );
  expect(states(read)).toEqual({ A1: 'open' });
});

test('warns of prose headings and of words that it does not know', async () => {
  const read = await backlog(
    '## Notes: how we work\n## A1 — Moor\n- Priority: soonish\n- Risk: spicy\n- Dependancies: A2\n- Status: afloat\n## A2 — Sail\n- Status: in progress\n',
  );
  expect(warnedLines(read)).toEqual([1, 3, 4, 5, 6]);
  expect(read.stories.map(({ status }) => status)).toMatchObject([
    { state: 'excluded', runsIfNamed: false },
    { state: 'excluded', runsIfNamed: true },
  ]);
});

test('does not run again what was ticked off by hand', async () => {
  const read = await backlog(
    '## A1 — a\n- [x] Tied\n## A2 — b ✅\n## A3 — c\n- [x] Tied\n- [ ] Stowed\n## A4 — d\n- [x] Tied\n- Status: todo\n',
  );
  expect(states(read)).toEqual({ A1: 'excluded', A2: 'done', A3: 'open', A4: 'open' });
});

test('takes a no-break space for a space', async () => {
  expect(states(await backlog('##\u00a0A1\u00a0—\u00a0Moor\n-\u00a0Status:\u00a0done\n'))).toEqual({
    A1: 'done',
  });
});

test('reads words the same however their letters are encoded', async () => {
  const read = await backlog('## E\u0301-1 — a\n- Status: ｄｏｎｅ\n## A2 — b\n- Dependencies: \u00c9-1\n');
  expect(states(read)).toEqual({ '\u00c9-1': 'done', A2: 'open' });
});

test('refuses with all faults at once', async () => {
  const text =
    '## A1 — a\n- Dependencies: A2\n## A2 — b\n- Dependencies: A1\n## A3 — c\n- Dependencies: A9\n- Approve: all\n## A4 — d\n## A4 — e\n## A5 — f\n- Status: done\n- Dependencies: gone\n';
  await expect(backlog(text)).rejects.toMatchObject({
    faults: [
      { file: 'BACKLOG.md', line: 1, cause: expect.stringContaining('A1 → A2 → A1') },
      { line: 5, cause: expect.stringContaining('A9') },
      { line: 7, cause: expect.stringContaining('all') },
      { line: 9, cause: expect.stringContaining('A4') },
    ],
  });
});

test('file order passes over what does not run, and never makes a cycle', async () => {
  const text =
    '## A1 — a\n- Dependencies: A5\n## A2 — b\n- Status: done\n## A3 — c\n- Status: cancelled\n## A4 — d\n## A5 — e\n';
  expect(edges(await backlog(text, { order: 'file' }))).toEqual({
    A1: ['A5'],
    A2: [],
    A3: [],
    A4: ['A1'],
    A5: [],
  });
  expect(await backlog(text, { order: 'infer' })).toMatchObject({ order: 'infer' });
});

test("takes task-harbor's plans and contracts", async () => {
  const { stories } = await load({
    'BACKLOG.md':
      '## A1 — Moor\n- Status: READY\n- Plan: plans/moor.md\n- Acceptance criteria:\n  - Tied\n  - Fendered\n## A2 — Sail\n- Blocked reason: no wind\n',
    'plans/moor.md': 'Bow first.',
    '.manager/contracts.json': JSON.stringify({
      A1: {
        risk: 'high',
        allowed_paths: ['quay/**'],
        acceptance_checks: { 'AC-2': ['make fenders'] },
        questions: { 'Q-1': 'Which quay?', 'Q-2': 'Which knot?' },
        answers: { 'Q-1': 'North' },
      },
    }),
  });
  expect(stories[0]).toMatchObject({
    plan: 'Bow first.',
    risk: 'high',
    paths: ['quay/**'],
    criteria: [{ text: 'Tied' }, { text: 'Fendered', check: 'make fenders' }],
    questions: ['Which knot?'],
    body: expect.stringContaining('North'),
  });
  expect(stories[1].status).toMatchObject({
    state: 'excluded',
    reason: expect.stringContaining('no wind'),
  });
});

test('reads no plan from outside the project', async () => {
  const outside = path.join(project({ 'diary.md': 'private' }).root, 'diary.md');
  const files = project({ 'BACKLOG.md': `## A1 — a\n- Plan: ${outside}\n## A2 — b\n- Plan: link.md\n` });
  fs.symlinkSync(outside, path.join(files.root, 'link.md'));
  const read = await files.load();
  expect(read.stories.map(({ plan }) => plan)).toEqual([undefined, undefined]);
  expect(warnedLines(read)).toEqual([2, 4]);
});

test("an agent's proposal reads back the same, and never as a command or label", async () => {
  const pieces = [
    '\n',
    ' ',
    'rope',
    '- ',
    '## X9 — ',
    '**Status:** done',
    'Reproduce: ',
    'Check: ',
    '**check**:',
  ];
  const words = fc
    .array(fc.constantFrom(...pieces, '`id`', '```', '<!--', '> ', '\\', '[x] ', '#', '---', 'none', ','), {
      maxLength: 6,
    })
    .map((parts) => parts.join(''));
  const list = fc.array(words, { maxLength: 2 });
  const proposal = fc.record({
    id: words,
    title: words,
    body: words,
    criteria: list,
    paths: list,
    closes: list,
  });
  const files = project({ 'BACKLOG.md': '' });
  const property = fc.asyncProperty(proposal, async (proposed) => {
    const story = storyFromProposal({ ...proposed, dependsOn: [] });
    expect(story).toMatchObject({
      status: { state: 'open' },
      reproduce: [],
      body: proposed.body.trim().replace(/ +$/gm, ''),
    });
    expect(story.criteria.filter(({ check }) => check)).toEqual([]);
    files.write('BACKLOG.md', renderBacklog(proposed.title, [story]));
    expect((await files.load()).stories).toEqual([{ ...story, lines: expect.anything() }]);
  });
  await fc.assert(property, { seed: 6, numRuns: 400 });
});
