// Promise 2, when a repository is reached by more than one path.
import fs from 'node:fs';
import path from 'node:path';
import { Home, useProjects } from '../support/home.ts';
import { folderOf, signal, workerOf } from '../support/processes.ts';
import { stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const WAITS = { 'S1 implement 1': 'raise S1; wait_for go; as_usual' };

test('a linked worktree and another host name join the run, a copy does not, and another home is refused', async () => {
  const project = newProject({ backlog: stories(1), settings: { base: 'main', steps: [] }, moves: WAITS });
  await project.detach();
  await project.flag('S1');
  const [linked, copy, preload] = ['linked', 'copy', 'host.cjs'].map((name) =>
    path.join(project.notes, name),
  );
  fs.cpSync(project.root, copy, { recursive: true });
  project.git('worktree', 'add', '--quiet', '-b', 'hotfix', linked);
  fs.writeFileSync(
    preload,
    "require('os').hostname = () => 'elsewhere'; require('module').syncBuiltinESMExports();",
  );
  project.env.NODE_OPTIONS = `--require ${preload}`;

  expect((await project.start('-C', copy, 'stop')).all).toMatch(/no run is live/i);
  await project.tidemill(['-C', linked, 'run', '--detach']);
  const other = new Home();
  try {
    project.env.TIDEMILL_HOME = other.state;
    expect((await project.tidemill(['run'], 2)).stderr).toContain(`${project.home.state}, has a live run`);
  } finally {
    project.env.TIDEMILL_HOME = project.home.state;
    await other.remove();
  }

  project.raise('go');
  await project.ended();
  expect(project.calls()).toEqual(['S1 implement']);
  await project.tidemill(['-C', linked, 'accept']);
  expect(fs.existsSync(path.join(linked, 'src/S1.txt'))).toBe(true);
});

test('a run that slept while another home landed its story does not build that again', async () => {
  const project = newProject({ backlog: stories(1), settings: { steps: [] }, moves: WAITS });
  await project.detach();
  await project.flag('S1');
  await project.tidemill(['down']);
  project.raise('go');
  const other = new Home();
  try {
    project.env.TIDEMILL_HOME = other.state;
    await project.tidemill(['run']);
  } finally {
    project.env.TIDEMILL_HOME = project.home.state;
    await other.remove();
  }
  const tip = project.git('rev-parse', 'tidemill/main');

  expect((await project.tidemill(['run'])).stderr).toContain('starts anew');
  expect(project.git('rev-parse', 'tidemill/main')).toBe(tip);
});

test('a live run follows its repository to another folder', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { asks: {}, steps: [], concurrency: 1 },
    moves: WAITS,
  });
  await project.detach();
  await project.flag('S1');
  const moved = `${project.root} moved`;
  fs.renameSync(project.root, moved);
  fs.mkdirSync(project.root);
  project.git('init', '--quiet');
  project.raise('go');
  const log = path.join(folderOf(project), 'worker.log');
  await until('the worker to miss the repository', () =>
    fs.readFileSync(log, 'utf8').includes('is no longer at'),
  );

  const status = JSON.parse((await project.tidemill(['-C', moved, 'run', '--json'])).stdout);
  expect(status.stories).toMatchObject([{ state: 'landed' }, { state: 'landed' }]);
  expect(project.calls()).toEqual(['S1 implement', 'S2 implement']);
  expect(project.git('for-each-ref')).toBe('');
  await project.tidemill(['-C', moved, 'accept']);
});

test('of answers that are given at once while no worker runs, only the one that counts is told so', async () => {
  const moves = { 'S1 implement 1': 'reply question "Which colour?"' };
  const project = newProject({ backlog: stories(1), settings: { asks: {}, steps: [] }, moves });
  await project.detach();
  const { id } = await project.ask();
  signal(await workerOf(project));
  const words = ['crimson', 'emerald', 'azure'];
  const results = await Promise.all(words.map((word) => project.start('answer', id, word)));
  await project.run();

  const heard = words.filter((word) => project.prompt('S1', 'implement', 2)!.includes(word));
  expect(heard).toHaveLength(1);
  expect(words.filter((_, index) => results[index].exitCode === 0)).toEqual(heard);
});
