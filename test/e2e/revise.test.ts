import { useProjects } from '../support/home.ts';
import { BRANCH, type Project, stories, story } from '../support/project.ts';
import { signaller } from '../support/signaller.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const REVISING = 'echo "revision $n" >> src/S1.txt; reply ok Revised';
const revisionsOf = (project: Project) =>
  project
    .git('log', '--format=%(trailers:key=Tidemill-Revises,valueonly)', BRANCH)
    .split('\n')
    .filter(Boolean);

test('a revision starts from the story, its plan and its diff, and its words are a criterion', async () => {
  const project = newProject({
    backlog: story('S1', { Reproduce: '`test -e src/S1.txt`' }),
    moves: {
      'S1 plan 1': 'reply ok "The okapi plan"',
      'S1 implement 1': `mkdir test; echo "test('one', () => { assert.equal(one(), 1) })" > test/s1.test.js; as_usual`,
      'S1 implement *': `echo "test('two', () => { assert.equal(two(), $n) })" > test/s1.test.js; ${REVISING}`,
    },
  });
  await project.run();
  expect((await project.tidemill(['revise', 'S9', 'What?'], 2)).stderr).toContain('No story S9 has landed');
  await project.tidemill(['revise', 'S1', ' '], 2);
  expect((await project.status()).run.state).toBe('finished');

  await project.tidemill(['revise', 'S1', 'Add a zebra']);
  expect(project.prompt('S1', 'implement', 2)).toMatch(/The okapi plan[^]*Add a zebra[^]*\+S1\n/);
  expect(project.prompt('S1', 'qa', 2)).toContain('1. S1 is built\n2. Add a zebra');
  expect(project.prompt('revisions', 'review')).toContain('Revised on request');

  await project.tidemill(['accept']);
  await project.tidemill(['revise', 'S1', 'And a walrus']);
  expect(project.prompt('S1', 'qa', 3)).toContain('2. Add a zebra\n3. And a walrus');
  expect(project.landedFile('src/S1.txt')).toBe('S1\nrevision 2\nrevision 3\n');
  expect([project.landed(), revisionsOf(project), project.calls('plan')]).toEqual([
    ['S1'],
    ['S1', 'S1'],
    ['S1 plan'],
  ]);
});

test('a live run makes revisions in turn, also from a signal, before a dependant starts', async () => {
  const project = newProject({
    backlog: stories(2) + story('S3', { Dependencies: 'S1, S2' }),
    settings: { steps: [] },
    moves: {
      'S2 implement 1': 'wait_for revising; as_usual',
      'S1 implement [23]': `raise revising; wait_for go; ${REVISING}`,
      'S3 implement 1': 'cp src/S1.txt seen.txt; as_usual',
    },
  });
  await project.detach();
  await project.reaches('S1', 'landed');
  expect((await project.tidemill(['revise', 'S2', 'Too early'], 2)).stderr).toContain('`tidemill guide`');
  for (const text of ['First', 'First']) await project.tidemill(['revise', 'S1', text]);
  await (
    await signaller(project)
  )('revise', { story: 'S1', text: 'Second' });
  await project.reaches('S2', 'landed');
  await until('both on record', () =>
    project.git('show', 'refs/tidemill/records:revisions.json').includes('Second'),
  );
  project.raise('go');
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.landedFile('seen.txt')).toBe('S1\nrevision 2\nrevision 3\n');
});

test('one that fails leaves the story as it landed, and one that is stopped is made by the next run', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], attempts: 1, checks: ['! grep -rqs broken src'], limits: { splits: 0 } },
    moves: {
      'S1 implement 2': 'echo broken >> src/S1.txt; reply ok Revised',
      'S1 implement 3': 'echo half >> src/S1.txt; raise working; wait_for never',
      'S1 implement 5': 'raise again; wait_for never',
      'S1 implement [467]': REVISING,
    },
  });
  await project.run();
  const failed = JSON.parse((await project.tidemill(['revise', 'S1', 'Break it', '--json'], 1)).stdout);
  expect(failed.stories).toMatchObject([
    { id: 'S1', state: 'landed', reason: expect.stringContaining('revision has not landed') },
  ]);
  await project.run();
  expect(project.calls()).toHaveLength(2);

  await project.tidemill(['revise', 'S1', 'Add a zebra', '--detach']);
  await project.flag('working');
  await project.tidemill(['stop', '--now']);
  await project.run();
  expect(project.landedFile('src/S1.txt')).toBe('S1\nhalf\nrevision 4\n');
  expect(project.prompt('S1', 'implement', 4)).not.toContain('Break it');
  await project.run();
  expect(revisionsOf(project)).toEqual(['S1']);

  await project.tidemill(['revise', 'S1', 'Make it red', '--detach']);
  await project.flag('again');
  await project.tidemill(['stop', '--now']);
  await project.tidemill(['revise', 'S1', 'No, blue']);
  expect(project.prompt('S1', 'implement', 7)).toContain('3. Make it red\n4. No, blue');
});

test('what a person said reaches the review, its fix and later work on the same files, and the fix is flagged', async () => {
  const finding = '"findings":[{"severity":"blocking","file":"src/S1.txt","line":1,"summary":"It throws"}]';
  const project = newProject({
    backlog: stories(1),
    settings: { asks: {} },
    moves: {
      'S1 plan 1': 'reply question "Throw or ignore?"',
      '1 review 1': `reply rejected No '${finding}'`,
      'FIX-* implement 1': 'echo ignores > src/S1.txt; reply ok Fixed',
      'S2 plan 1': `reply ok Plan '"paths":["src/S1.txt"]'`,
    },
  });
  await project.detach();
  await project.tidemill(['answer', (await project.ask()).id, 'Throw a zebra']);
  const fix = (await project.ended()).stories[1].id;
  for (const prompt of [
    project.prompt('1', 'review'),
    project.prompt(fix, 'plan'),
    project.prompt(fix, 'qa'),
  ])
    expect(prompt).toMatch(/These decisions stand[^]*Throw a zebra/);
  expect((await project.tidemill(['report'])).stdout).toMatch(
    /changes src\/S1\.txt, where a person has decided about S1/,
  );

  for (const title of ['Same file', 'Another file']) await project.tidemill(['add', title]);
  await project.run();
  expect(project.prompt('S2', 'implement')).toContain('Throw a zebra');
  expect(project.prompt('S3', 'implement')).not.toContain('zebra');
});

test('advice that comes too late for the story still reaches its review', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: ['review'] },
    moves: { 'S1 implement 1': 'raise busy; wait_for go; as_usual' },
  });
  await project.detach();
  await project.flag('busy');
  await project.tidemill(['guide', 'S1', 'A zebra is fine']);
  await until('its record', () => project.git('for-each-ref', 'refs/tidemill/records'));
  project.raise('go');
  await project.ended();
  expect(project.prompt('1', 'review')).toContain('A zebra is fine');
});
