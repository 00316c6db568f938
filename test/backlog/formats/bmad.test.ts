import { edges, load, project, states, warnedLines } from '../project.ts';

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

test.each([
  'epics:\n- id: epic-1\n  stories:\n  - {id: 1-1-fetch, status: done}\n  - {id: 1-2-draw, status: backlog}\n',
  'development_status:\n  epic-1:\n    stories:\n      1-1-fetch: done\n      1-2-draw: backlog\n',
  'development_status:\n  epic-1:\n    status: done\n    1-1-fetch: done\n    1-2-draw: backlog\n',
  'last_updated: May (story 1: done)\ndevelopment_status:\n- 1-1-fetch: done\n- 1-2-draw: backlog\n',
])('a sprint as agents write it is read and marked: %j', async (text) => {
  const files = project({ 'sprint-status.yaml': text });
  expect((await files.load()).stories).toMatchObject([
    { id: '1-1-fetch', epic: 'epic-1', status: { state: 'done' } },
    { id: '1-2-draw', epic: 'epic-1', status: { state: 'open' } },
  ]);
  await files.mark('1-2-draw');
  expect(files.text()).toBe(text.replace('backlog', 'done'));
});

test("a sprint's story may carry its own text and dependencies", async () => {
  const read = await load({
    'sprint-status.yaml': `development_status:
  1-1-fetch: backlog
  1-2-parse: backlog
  1-3-draw: {status: backlog, name: Draw it, description: A curve, acceptance_criteria: [Smooth], depends_on: [1.1]}
`,
  });
  expect(read.stories[2]).toMatchObject({
    title: 'Draw it',
    body: 'A curve',
    criteria: [{ text: 'Smooth' }],
    dependsOn: ['1-1-fetch'],
  });
  expect(warnedLines(read)).toEqual([2, 3]);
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
