import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { findBacklog, findBacklogs, renderBacklog, storyFromProposal } from '../../src/backlog/index.ts';
import { FIXTURES } from './fixtures.ts';
import { edges, load, project, states, warnedLines } from './project.ts';

const backlog = (text, options = {}) => load({ 'BACKLOG.md': text }, options);

describe('BACKLOG.md', () => {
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
      '## Notes: how we work\n## A1 — Moor\n- Priority: soonish\n- Risk: spicy\n- Dependancies: A2\n- Status: shipped\n## A2 — Sail\n- Status: in progress\n',
    );
    expect(warnedLines(read)).toEqual([1, 3, 4, 5, 6]);
    expect(read.stories.map(({ status }) => status)).toMatchObject([
      { state: 'excluded', runsIfNamed: false },
      { state: 'excluded', runsIfNamed: true },
    ]);
  });

  test('takes a no-break space for a space', async () => {
    expect(states(await backlog('##\u00a0A1\u00a0—\u00a0Moor\n-\u00a0Status:\u00a0done\n'))).toEqual({
      A1: 'done',
    });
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
});

describe('bad files', () => {
  const chain = (length) => Array.from({ length }, (_, i) => `## S${i + 1} — Step\n`).join('');

  test.each([
    ['BACKLOG.md', '', /no stories/],
    ['TODO.md', '```\n- [ ] Hidden\n', /no stories[^]*TODO.md:1: This fence is never closed/],
    ['TODO.md', Buffer.from('- [ ] a\n- [ ] café\n', 'latin1'), /TODO.md:2: .*not valid UTF-8/],
    ['prd.json', '{"userStories": [\n{"id": 1 "passes": false}]}', /prd.json:2: .*comma expected/],
    ['prd.json', `{"userStories": ${'['.repeat(200_000)}`, /nested more than 64/],
    ['stories.yaml', `- id: ${'['.repeat(200_000)}`, /nested more than 64/],
    ['stories.yaml', `- id: &a x\n${'- *a\n'.repeat(101)}`, /stories.yaml:102: .*100 aliases/],
    ['stories.yaml', '- id: 1\n  title: a: b\n', /stories.yaml:2: This is not valid YAML/],
    ['stories.yaml', '- id: 1\n  title: a\n\tdescription: b\n', /stories.yaml:3: .*tab/i],
    ['BACKLOG.md', Buffer.alloc(11 * 2 ** 20, 'a'), /limit of 10 MB/],
    ['BACKLOG.md', chain(5001), /more than 5,000 open stories/],
  ])('%#: %s is refused with its cause', async (file, content, message) => {
    await expect(load({ [file]: content })).rejects.toThrow(message);
  });

  test('5,000 stories in one chain are within the limit', async () => {
    expect((await backlog(chain(5000), { order: 'file' })).stories.at(-1).dependsOn).toEqual(['S4999']);
  });

  test('a missing file and an unknown format are refused', async () => {
    await expect(backlog('', { file: 'gone.md' })).rejects.toThrow(/gone.md: There is no such file/);
    await expect(backlog('', { format: 'jira' })).rejects.toThrow(/no format "jira"[^]*openspec/);
  });
});

describe('finding a backlog', () => {
  const decoys = {
    'docs/tasks.md': '# Tasks\n\n```\n- [ ] An example\n```\n',
    'node_modules/rope/TODO.md': '- [ ] Theirs\n',
    'openspec/changes/archive/old/tasks.md': '- [ ] 1.1 Old\n',
    'notes/prd.json': '{"product": "boats"}',
  };

  test.each(FIXTURES)('$format is found by name and shape', async ({ file, text }) => {
    expect(await findBacklog(project({ [file]: text, ...decoys }).root)).toBe(file);
  });

  test.each(FIXTURES)('$format is known by shape under another name', async ({ format, file, text }) => {
    expect(await load({ [`plan${path.extname(file)}`]: text })).toMatchObject({ format });
  });

  test('several are listed, and none is a refusal', async () => {
    const { root } = project({ 'BACKLOG.md': '## A1 — Moor\n', 'app/todo.md': '- [ ] Sail\n' });
    expect(await findBacklogs(root)).toEqual(['BACKLOG.md', 'app/todo.md']);
    await expect(findBacklog(root)).rejects.toThrow('BACKLOG.md, app/todo.md');
    await expect(findBacklog(project(decoys).root)).rejects.toThrow('There is no backlog');
  });
});
