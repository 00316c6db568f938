import fs from 'node:fs';
import path from 'node:path';
import { findDevServer } from '../../src/temporal/dev-server.ts';
import { useProjects } from '../support/home.ts';
import { BRANCH, type Project, stories } from '../support/project.ts';
import { say } from '../support/replies.ts';

const newProject = useProjects();
const statsOf = async (project: Project) => JSON.parse((await project.tidemill(['stats', '--json'])).stdout);

test('stats follows stories through runs, revisions and reverts, and outlasts the server and the logs', async () => {
  const check = 'test ! -e broken';
  const flaky = 'test ! -e src/S1.txt || test -e "$NOTES/tried" || { touch "$NOTES/tried"; false; }';
  const project = newProject({
    backlog: stories(5),
    settings: { steps: ['qa'], checks: [check, flaky], concurrency: 1 },
    moves: {
      'S2 implement 1': 'build; touch broken; reply ok Built',
      'S2 implement 2': 'rm broken; reply ok Mended',
      'S3 qa 1': 'reply rejected "Not yet"',
      'S4 implement 1': 'reply ok "Nothing to do"',
      'S5 implement *': 'reply question "Which half?"',
      '* implement *': `build; ${say({ usage: { costUsd: 0.5 } })}`,
    },
  });
  expect(await statsOf(project)).toMatchObject({ runs: 0, stories: { total: 0 }, perStory: null });
  await project.run(0, '--story', 'S1');
  await project.run(1);
  await project.tidemill(['revise', 'S1', 'Say it twice']);
  await project.tidemill(['revert', 'S2']);
  await project.run(0, '--story', 'S2');
  await project.tidemill(['accept']);
  const landing = project.git('log', '-1', '--format=%H', '--grep=Tidemill-Story: S3', BRANCH).trim();
  project.git('revert', '--no-edit', landing);
  await project.tidemill(['down']);

  const stats = await statsOf(project);
  const counts = { total: 6, landed: 5, parked: 1, firstAttempt: 2, revised: 1, reverted: 2 };
  expect(stats).toMatchObject({ runs: 5, stories: counts, notMeasured: [] });
  expect(stats.history.map(({ landed }) => landed)).toEqual([1, 3, 0, 0, 1]);
  expect(stats.usage.calls).toBe(project.calls().length);
  expect(stats.perStory).toMatchObject({ costUsd: null, basis: { runs: 3, stories: 5 } });
  expect(stats.agents).toMatchObject([
    { agent: 'bash', model: null, role: 'implement', stories: counts, usage: { calls: 10, costUsd: 3 } },
    { agent: 'bash', model: null, role: 'qa', stories: { total: 5, parked: 0 }, usage: { calls: 7 } },
  ]);
  expect(stats.rejections).toEqual([
    { kind: 'check', name: check, count: 1 },
    { kind: 'judge', name: 'qa', count: 1 },
    { kind: 'gate', name: 'no-change', count: 1 },
  ]);
  expect(stats.checks).toMatchObject([
    { failed: 0, flaky: 1 },
    { command: check, failed: 1, flaky: 0 },
  ]);
  expect(stats.waits).toMatchObject([{ kind: 'question', asks: 1, expired: 1 }]);
  expect((await project.tidemill(['stats'])).stdout).toMatch(/5 of 6 stories landed, 1 parked[^]*no-change/);
  expect(await findDevServer(project.home.state)).toBeUndefined();

  // As if `stats` had never been run.
  for (const file of fs.readdirSync(project.home.state, { recursive: true, encoding: 'utf8' }))
    if (file.endsWith('figures.json')) fs.rmSync(path.join(project.home.state, file));
  expect((await project.tidemill(['clean', '--yes'])).stdout).toContain('an earlier run');
  expect(await statsOf(project)).toEqual(stats);
});

test('models are told apart, and the runs of every branch count', async () => {
  const project = newProject({ backlog: stories(2), settings: { steps: [] } });
  await project.run(0, '--story', 'S1');
  project.git('switch', '--quiet', '--create', 'other');
  await project.run(0, '--story', 'S2');
  // A scripted agent takes no model, so one of its calls gets the label that a real agent's has.
  const files = fs.readdirSync(project.home.state, { recursive: true, encoding: 'utf8' });
  const [{ id }] = JSON.parse((await project.tidemill(['report', '--list', '--json'])).stdout).runs;
  for (const name of files.filter((file) => file.includes(id) && file.endsWith('/step.json'))) {
    const file = path.join(project.home.state, name);
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'utf8').replace('"agent":"bash"', '"agent":"claude (opus)"'),
    );
  }
  const { history, agents, roles } = await statsOf(project);
  expect(history.map(({ branch }) => branch)).toEqual(['tidemill/main', 'tidemill/other']);
  expect(agents).toMatchObject([
    { agent: 'bash', model: null, stories: { landed: 1 } },
    { agent: 'claude', model: 'opus', stories: { landed: 1 } },
  ]);
  expect(roles).toMatchObject([{ role: 'implement', stories: { landed: 2 }, usage: { calls: 2 } }]);
});

test('an open run counts with what it has landed, and a wait counts once the run has ended', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [], asks: {} },
    moves: { 'S2 implement 1': 'reply question "Which half?"' },
  });
  await project.detach();
  const { id } = await project.ask();
  const askedBy = Date.now();
  await project.reaches('S1', 'landed');
  expect(await statsOf(project)).toMatchObject({
    runs: 1,
    stories: { landed: 1, unfinished: 1 },
    usage: { calls: 2 },
    perStory: null,
    notMeasured: [expect.stringContaining('1 run still open')],
  });

  const waited = Date.now() - askedBy;
  await project.tidemill(['answer', id, 'The left']);
  await project.ended();
  const { stories: counts, waits } = await statsOf(project);
  expect(counts).toMatchObject({ landed: 2, firstAttempt: 2, unfinished: 0 });
  expect(waits).toMatchObject([{ kind: 'question', asks: 1, expired: 0 }]);
  expect(waits[0].ms).toBeGreaterThanOrEqual(waited);
});
