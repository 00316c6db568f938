import fs from 'node:fs';
import path from 'node:path';
import { close } from '../../src/backlog/formats/beads.ts';
import { edges, load, project, states, warnedLines } from './project.ts';

describe('OpenSpec', () => {
  test('hands on the proposal, the scenarios and the open decisions', async () => {
    const at = (name) => `openspec/changes/tides/${name}`;
    const read = await load({
      [at('tasks.md')]:
        '## 1. Feed\n- [~] 1.1 Fetch\n## 2. Chart\n- [ ] 2.1 Draw\n- [-] 2.2 Shade\n## Docs\n- [] Explain\n',
      [at('proposal.md')]: 'Why',
      [at('specs/chart/spec.md')]:
        '### Requirement: Curve\n#### Scenario: Neap\n- **WHEN** calm\n- **THEN** flat\n',
      [at('decisions.md')]:
        '| Question | Class | Answer |\n|---|---|---|\n| Datum? | needs_human | |\n| Units? | needs_human | metres |\n| Font? | assumed | |\n',
    });
    expect(states(read)).toEqual({ 1: 'excluded', 2: 'open', docs: 'open' });
    expect(edges(read)).toEqual({ 1: [], 2: [], docs: ['2'] });
    expect(warnedLines(read)).toEqual([5]);
    expect(read.stories[1]).toMatchObject({
      checklist: ['Neap: WHEN calm THEN flat'],
      questions: ['Datum?'],
    });
    expect(read.stories[1].context.map((key) => read.documents[key])).toContain('Why');
  });
});

test('Spec Kit runs phases of T tasks, and reports other boxes', async () => {
  const read = await load(
    {
      'specs/001-tides/tasks.md': `- [P] marks parallel tasks
## Phase 1: Setup
- ✅ T001 Start
## Phase 2: Feed
- [ ] T002 Fetch
## Phase 3: Chart
**Independent Test**: a curve shows
- [ ] T004a [US1] Draw (depends on T001..T002)
## Validation
- [ ] Paths are exact
`,
      'specs/001-tides/spec.md': '### User Story 1 - Chart\n\n1. **Given** a feed, **Then** a curve\n',
    },
    { order: 'any' },
  );
  expect(states(read)).toEqual({ 1: 'done', 2: 'open', 3: 'open' });
  expect(warnedLines(read)).toEqual([10]);
  expect(read.stories[2]).toMatchObject({ dependsOn: ['1', '2'], checklist: ['Given a feed, Then a curve'] });
  expect(read.stories[2].criteria).toContainEqual({ text: 'a curve shows' });
});

describe('Kiro', () => {
  const file = '.kiro/specs/tides/tasks.md';

  test('ticks a parent with its last required child', async () => {
    const files = project({
      [file]: '- [ ] 7. Feed\n- [ ] 7.1 Fetch\n  - _Requisitos: 1.2_\n- [ ]* 7.2 Fuzz\n- [ ] 7.3 Parse\n',
      '.kiro/specs/tides/requirements.md': '### Requirement 1\n\n1. It SHALL start\n2. It SHALL retry\n',
    });
    const read = await files.load();
    expect(states(read)).toEqual({ 7.1: 'open', 7.2: 'excluded', 7.3: 'open' });
    expect(read.stories[0].checklist).toEqual(['It SHALL retry']);
    await files.mark('7.3');
    expect(files.text()).toContain('[ ] 7. Feed');
    await files.mark('7.1');
    expect(files.text()).toMatch(/\[x\] 7\. Feed[^]*\[ \]\* 7\.2/);
  });

  test('keeps parallel markers and stated dependencies', async () => {
    const text = '- [ ] 1. a\n- [ ] 2. b (P)\n- [ ] 3. c (P)\n- [ ] 4. d\n- [ ] 5. e\n  - _Depends:_ 1, 9\n';
    const read = await load({ [file]: text });
    expect(edges(read)).toEqual({ 1: [], 2: ['1'], 3: ['1'], 4: ['2', '3'], 5: ['1'] });
    expect(warnedLines(read)).toEqual([5]);
  });

  test.each(['{"waves": [{"id": 0, "tasks": ["1", "2"]}, {"wave": 1, "tasks": ["3"]}]}', '[[1, 2], [3]]'])(
    'follows the waves in %s',
    async (graph) => {
      const text = `- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n- [ ] 4. Checkpoint\n## Task Dependency Graph\n~~~json\n${graph}\n~~~\n`;
      expect(edges(await load({ [file]: text }))).toEqual({ 1: [], 2: [], 3: ['1', '2'], 4: ['3'] });
    },
  );
});

describe('a checklist', () => {
  const titles = ({ stories }) => stories.map(({ title, status }) => `${title}: ${status.state}`);

  test('heeds headings, and loses no open box', async () => {
    const read = await load({
      'BACKLOG.md': `## M1: Launch
<details>
      - [ ] Indented
</details>

- [x] Rigged
\t- [ ] but for the jib
- [link](url)
> - [ ] Quoted
#### [ ] Heading
- [ ] its step
## Icebox
- [ ] Fly
`,
    });
    expect(titles(read)).toEqual(['Indented: open', 'Rigged: done', 'Heading: open', 'Fly: excluded']);
    expect(warnedLines(read)).toEqual([7, 9]);
  });

  test('reports the boxes that a badly nested fence hides', async () => {
    const read = await load({
      'TODO.md': '- [ ] Moor\n\n```md\n```sh\nls\n```\n```\n- [ ] Sail\n```sh\nls\n```\n',
    });
    expect(warnedLines(read)).toEqual([8]);
  });

  test('keeps ids when other items are ticked, added or moved', async () => {
    const before = await load({ 'TODO.md': '# A\n- [ ] Moor\n- [ ] Test\n# B\n- [ ] Test\n' });
    const after = await load({ 'TODO.md': '# B\n- [ ] New\n- [x] Test\n# A\n- [ ] Test\n- [ ] Moor\n' });
    expect(after.stories.slice(1).map(({ id }) => id)).toEqual(before.stories.map(({ id }) => id).reverse());
  });
});

describe('Ralph', () => {
  test("goes by priority, and marks the story's own flag", async () => {
    const criterion = { text: 'Floats', testCommand: 'make float', passes: false };
    const stories = [
      { id: 'a', title: 'a', priority: 2, acceptanceCriteria: [criterion], passes: false },
      { id: 'b', title: 'b', priority: 0 },
    ];
    const files = project({ 'prd.json': JSON.stringify({ userStories: stories }) });
    const read = await files.load();
    expect(edges(read)).toEqual({ a: ['b'], b: [] });
    expect(read.stories[0].criteria).toEqual([{ text: 'Floats', check: 'make float' }]);
    await files.mark('a');
    await files.mark('b');
    expect(JSON.parse(files.text()).userStories).toEqual(
      stories.map((story) => ({ ...story, passes: true })),
    );
  });

  test('sets aside what is sloppy, and runs the rest', async () => {
    const stories = [['a'], ['a'], ['b', 'c'], ['c', 'b'], ['d', 'gone'], ['e', 'd']].map(
      ([id, ...dependsOn]) => ({
        id,
        dependsOn,
        passes: false,
      }),
    );
    const read = await load({ 'prd.json': JSON.stringify(stories) });
    expect(states(read)).toEqual({
      a: 'open',
      'a~2': 'open',
      b: 'excluded',
      c: 'excluded',
      d: 'excluded',
      e: 'open',
    });
    expect(edges(read)).toMatchObject({ 'a~2': [], e: ['d'] });
  });
});

test('Task Master reads and marks the active tag only', async () => {
  const tag = (title) => ({
    tasks: [{ id: 1, title, status: 'pending', subtasks: [{ status: 'cancelled' }] }],
  });
  const files = project({
    '.taskmaster/tasks/tasks.json': JSON.stringify({ master: tag('Moor'), spring: tag('Sail') }),
    '.taskmaster/state.json': '{"currentTag": "spring"}',
  });
  expect(await files.load()).toMatchObject({ stories: [{ title: 'Sail' }], warnings: [{ line: 1 }] });
  await files.mark('1');
  expect(JSON.parse(files.text())).toEqual({
    master: tag('Moor'),
    spring: { tasks: [{ ...tag('Sail').tasks[0], status: 'done' }] },
  });
});

test('aesop gives scope, check and repository, and refuses a repeated slug', async () => {
  const item = {
    slug: 'a',
    prompt: 'Moor',
    testCmd: 'make',
    ownsFiles: ['q.c'],
    workDir: 'app',
    repo: '../x',
  };
  expect((await load({ 'wave.json': JSON.stringify([item]) })).stories).toMatchObject([
    { paths: ['app/q.c'], repository: '../x', criteria: [{ check: "cd 'app' && make" }] },
  ]);
  await expect(load({ 'wave.json': JSON.stringify([item, item]) })).rejects.toThrow('The id a is repeated');
});

describe('BMAD', () => {
  test('a sprint takes its text from story files and epics', async () => {
    const read = await load({
      '_bmad-output/implementation-artifacts/sprint-status.yaml':
        "development_status:\n  epic-1: backlog\n  1-1-fetch: drafted\n  1-2-hold: won't do\n  1-10-draw: backlog\n  epic-2: backlog\n  spike-gl: review\n",
      '_bmad-output/implementation-artifacts/1-1-fetch.md':
        '# Story 1.1: Fetch it\n\nStatus: done\n\n## Acceptance Criteria\n\n1. Hourly\n2. Retried\n\n## Tasks\n\n- [ ] Code\n',
      '_bmad-output/planning-artifacts/epics.md':
        '### Story 1.1: Old\n\n### Story 1.10: Draw it\n\n**Acceptance Criteria:**\n\n**Given** a feed\n**Then** a curve\n\n**Notes:** none\n',
    });
    expect(read.stories).toMatchObject([
      { title: 'Fetch it', epic: 'epic-1', criteria: [{ text: 'Hourly' }, { text: 'Retried' }] },
      { status: { state: 'excluded', runsIfNamed: false } },
      { title: 'Draw it', dependsOn: ['1-1-fetch'], criteria: [{ text: 'Given a feed\nThen a curve' }] },
      { epic: 'epic-2', status: { state: 'excluded', runsIfNamed: true } },
    ]);
    expect(warnedLines(read)).toEqual([3]);
  });

  test('stories.yaml keeps its statuses in story files, which marking may create', async () => {
    const files = project({
      'spec/stories.yaml':
        '- {id: 1, title: Fetch, spec_checkpoint: true}\n- {id: "2", title: Draw it, done_checkpoint: true}\n- {id: 3, title: Hold}\n- {id: 4, title: Last}\n',
      'spec/stories/1-old-name.md': "---\r\nstatus: 'draft' # new\r\n---\r\nStatus: stale\r\n",
      'spec/stories/3-hold.md': '---\nstatus: blocked\n---\n',
    });
    const read = await files.load();
    expect(read.stories.map(({ approve }) => approve)).toEqual([['plan'], ['merge'], [], []]);
    expect(edges(read)[4]).toContain('3');
    expect(await files.mark('2')).toEqual(['spec/stories/2-draw-it.md']);
    expect(read.statusFiles).toContain('spec/stories/2-draw-it.md');
    await files.mark('1');
    expect(files.text('spec/stories/1-old-name.md')).toBe(
      "---\r\nstatus: 'done' # new\r\n---\r\nStatus: stale\r\n",
    );
    expect(states(await files.load())).toEqual({ 1: 'done', 2: 'done', 3: 'excluded', 4: 'open' });
    await files.mark('2', false);
    expect(states(await files.load())[2]).toBe('open');
  });

  test('ids that would share story files are refused', async () => {
    await expect(load({ 'stories.yaml': '- id: 3\n- id: 3-2\n' })).rejects.toThrow('stories.yaml:2');
  });
});

describe('Beads', () => {
  const edge = (type, id) => ({ type, depends_on_id: id });
  const issues = [
    {
      id: 'b-1',
      title: 'Feed',
      issue_type: 'epic',
      dependencies: [edge('blocks', 'b-2'), edge('blocks', 'b-1.1')],
    },
    {
      id: 'b-1.1',
      title: 'Fetch',
      owner: 'skipper@example.com',
      dependencies: [edge('parent-child', 'b-1')],
    },
    { id: 'b-2', title: 'Gauge', priority: 0, dependencies: [edge('related', 'b-3'), edge('blocks', 'b-5')] },
    { id: 'b-3', title: 'Chart', dependencies: [edge('blocks', 'b-1')] },
    { id: 'b-4', title: 'Ping', issue_type: 'message' },
    { id: 'b-5', status: 'tombstone' },
    { _type: 'memory', id: 'b-6' },
  ];
  const file = '.beads/issues.jsonl';

  test('reads work and its typed edges, and writes nothing', async () => {
    const files = project({ [file]: issues.map((issue) => JSON.stringify(issue)).join('\n') });
    const read = await files.load();
    expect(states(read)).toEqual({
      'b-1': 'excluded',
      'b-1.1': 'open',
      'b-2': 'open',
      'b-3': 'open',
      'b-4': 'excluded',
    });
    expect(edges(read)).toMatchObject({ 'b-1.1': ['b-2'], 'b-2': [], 'b-3': ['b-1.1'] });
    expect(warnedLines(read)).toEqual([6, 7]);
    expect(JSON.stringify(read)).not.toContain('skipper');
    expect(await files.mark('b-2')).toEqual([]);
  });

  test('closes through bd, or says how to', async () => {
    const files = project({ [file]: '' });
    const environment = { PATH: files.root };
    expect(await close(path.join(files.root, file), ['b-2'], environment)).toEqual([
      expect.stringMatching(/not installed.*bd close b-2/),
    ]);
    fs.writeFileSync(path.join(files.root, 'bd'), '#!/bin/sh\necho "$@" > called\n', { mode: 0o755 });
    expect(await close(path.join(files.root, file), ['b-2', 'b-3'], environment)).toEqual([
      'Closed in Beads: b-2, b-3.',
    ]);
    expect(files.text('called')).toMatch(/^close b-2 b-3 --reason/);
  });
});
