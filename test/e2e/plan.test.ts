import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const PATIENT = { steps: ['plan'], asks: {} };
const planning = (...paths: string[]) => `reply ok "Plan $n of $story" '"paths":${JSON.stringify(paths)}'`;

test('plan asks all its questions together, and run pays for no plan and asks for no approval again', async () => {
  const project = newProject({
    backlog:
      story('S1') +
      story('S2', { Dependencies: 'S1', Approve: 'plan' }, ['It exports okapis']) +
      story('S3', { Dependencies: 'S2' }),
    settings: PATIENT,
    moves: {
      'S[13] plan 1': 'reply question "Which for $story?"',
      '* plan *': planning('src/S1.txt', 'src/S2.txt'),
    },
  });
  const command = project.start('plan', '--json');
  const { asks } = await until('three asks', async () => {
    const status = await project.status();
    return status.asks.length === 3 && status;
  });
  for (const { id, kind, story } of asks)
    await project.tidemill(kind === 'plan' ? ['approve', id] : ['answer', id, `A zebra for ${story}`]);
  const { stdout, stderr, exitCode } = await command;
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    plans: ['S1', 'S2', 'S3'].map((id) => ({ story: id, paths: ['src/S1.txt', 'src/S2.txt'] })),
    estimate: null,
  });
  expect(stderr).toMatch(/Plan 2 of S3[^]*3 of 3 stories planned[^]*No estimate/);
  expect(project.prompt('S3', 'plan', 2)).toMatch(/will land before this one[^]*It exports okapis/);
  expect(project.calls('implement')).toEqual([]);

  await project.run();
  expect(project.landed()).toEqual(['S1', 'S2', 'S3']);
  expect(project.calls('plan')).toHaveLength(5);
  expect(project.prompt('S3', 'implement')).toMatch(/Plan 2 of S3[^]*A zebra for S3/);

  await project.tidemill(['add', 'One more']);
  expect((await project.tidemill(['plan'])).stdout).toMatch(
    /Estimate: about 1 agent call, .* 3 stories landed in 1 earlier run/,
  );
});

test('a story is planned again if its text, or a file of its plan, has changed other than as planned', async () => {
  const project = newProject({
    backlog: stories(4) + story('S5', { Dependencies: 'S4' }),
    files: { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' },
    settings: PATIENT,
    moves: {
      'S1 plan *': planning('a.txt'),
      'S2 plan 1': 'reply question "Which?"',
      'S5 plan *': planning('c.txt'),
      '* plan *': planning('b.txt'),
      'S4 implement *': 'echo unplanned >> c.txt; reply ok Built',
    },
  });
  await project.tidemill(['plan', '--detach']);
  await project.tidemill(['answer', (await project.ask()).id, 'A zebra']);
  await project.ended();
  const edited =
    story('S1') +
    story('S2', {}, ['Other words']) +
    story('S3') +
    story('S4') +
    story('S5', { Dependencies: 'S4' });
  project.write({ 'a.txt': 'by hand\n', 'BACKLOG.md': `# Backlog\n\n${edited}` });
  project.commit('Edit');

  await project.run();
  expect(['S1', 'S2', 'S3', 'S4', 'S5'].map((id) => project.calls(`${id} plan`).length)).toEqual([
    2, 3, 1, 1, 2,
  ]);
  expect(project.prompt('S2', 'plan', 3)).toContain('A zebra');
});

test('run turns a run that is still planning into one that implements, and its question stays open', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: PATIENT,
    moves: { 'S2 plan 1': 'reply question "Which?"' },
  });
  await project.tidemill(['plan', '--detach']);
  const { id } = await project.ask();
  expect((await project.tidemill(['run', '--story', 'S1'], 2)).stderr).toContain('still planning');
  await project.detach();
  await project.reaches('S1', 'landed');
  await project.tidemill(['answer', id, 'That one']);
  expect((await project.ended()).run.exitCode).toBe(0);
  expect(project.calls('plan').sort()).toEqual(['S1 plan', 'S2 plan', 'S2 plan']);
});

test('plan has a live run plan its late stories now', async () => {
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
    settings: PATIENT,
    moves: { 'S1 implement 1': 'raise busy; wait_for go; as_usual', 'S2 plan *': planning('src/S2.txt') },
  });
  await project.detach();
  await project.flag('busy');
  expect((await project.tidemill(['plan'])).stdout).toContain('Plan 1 of S2');
  project.raise('go');
  await project.ended();
  expect(project.landed()).toEqual(['S1', 'S2']);
  expect(project.calls('S2 plan')).toHaveLength(1);
});
