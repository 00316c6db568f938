import { edges, load, project, states } from '../project.ts';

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

  const story = (id, more = {}) => ({ id, passes: false, ...more });

  test.each([
    ['phases', { phases: [{ tasks: [story('a')] }, { tasks: [story('b')] }] }],
    [
      'a bare list with statuses',
      ['a', 'b'].map((id) => ({ id, acceptance_criteria: [], status: 'pending' })),
    ],
  ])('reads stories in %s', async (_, prd) => {
    expect(edges(await load({ 'prd.json': JSON.stringify(prd) }))).toEqual({ a: [], b: ['a'] });
  });

  test('excludes a blocked story, and reports a second list', async () => {
    const prd = {
      userStories: [story('a', { blocked: true }), story('b', { blocked: false })],
      later: [story('c')],
    };
    const read = await load({ 'prd.json': JSON.stringify(prd) });
    expect(states(read)).toEqual({ a: 'excluded', b: 'open' });
    expect(read.warnings).toMatchObject([{ message: expect.stringContaining('"later"') }]);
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
